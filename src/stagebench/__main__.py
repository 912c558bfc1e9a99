from stagebench.commands import main

main()
