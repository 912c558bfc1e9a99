require "minitest/autorun"
require "lending"

# Seeded branches and loans, against the README's rules applied to a list of open days.
class LendingModelTest < Minitest::Test
  FIRST = Date.new(2023, 12, 15)
  TABLE = { book: [21, 25, 800], film: [7, 100, 1500] }.freeze

  def test_seeded_branches
    15.times do |seed|
      random = Random.new(seed)
      closed = (0..6).to_a.sample(random.rand(0..5), random: random)
      holidays = Array.new(random.rand(0..25)) { FIRST + random.rand(100) }
      open_days = (FIRST..FIRST + 200).reject { |day| closed.include?(day.wday) } - holidays
      desk = Lending::Desk.new(Lending::Calendar.new(closed_weekdays: closed, holidays: holidays))
      20.times { check_loan(desk, open_days, random, "seed #{seed}") }
    end
  end

  def check_loan(desk, open_days, random, note)
    kind = TABLE.keys.sample(random: random)
    period, daily, cap = TABLE[kind]
    price = random.rand(1..2000)
    lent = FIRST + random.rand(50)
    due = open_days.find { |day| day >= lent + period }
    loan = desk.lend(Lending::Item.new(kind, price), on: lent)
    assert_equal due, loan.due_on, note

    returned = due + random.rand(-3..[6, 60].sample(random: random))
    late = open_days.count { |day| day > due && day <= returned }
    fine = late < 3 ? 0 : [late * daily, cap, price].min
    assert_equal [fine, fine / 2], [false, true].map { |half| desk.take_back([loan], on: returned, concession: half) }, note
  end
end
