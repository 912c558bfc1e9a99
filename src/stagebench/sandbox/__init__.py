"""The only place where delivered code runs."""
