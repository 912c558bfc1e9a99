# Runs Minitest inside the sandbox: minitest_reporter.rb TOKEN_FILE REPORT_FILE [TEST_FILE...]
require "json"
require "minitest"

lambda do
  token_file, report_file, *files = ARGV
  ARGV.clear
  token = File.read(token_file)
  File.delete(token_file)
  tests = []

  recorder = Class.new(Minitest::AbstractReporter) do
    define_method(:record) do |result|
      outcome = result.skipped? ? "skipped" : (result.passed? ? "passed" : "failed")
      tests << ["#{result.klass}##{result.name}".scrub, outcome]
      error = result.failure.respond_to?(:error) ? result.failure.error : result.failure
      tests.last.push(error.class.to_s, error.message.dup.force_encoding("UTF-8").scrub[0, 300]) if outcome == "failed"
    end
  end
  Minitest.define_singleton_method(:plugin_judge_init) { |_options| reporter << recorder.new }
  Minitest.extensions << "judge"
  # Test files ask for a run at exit. It happens below instead, where an early exit leaves no report.
  Minitest.define_singleton_method(:autorun) {}

  $LOAD_PATH.unshift(File.expand_path("lib"), File.expand_path("test"))
  files = (Dir.glob("**/*_test.rb") | Dir.glob("test/**/test_*.rb")).sort if files.empty?
  files.each { |file| require File.expand_path(file) }
  passed = Minitest.run(%w[--seed 1 --no-plugins])
  Minitest.class_variable_get(:@@after_run).reverse_each(&:call)

  # These must fail. If one does not, delivered code has disarmed the runner.
  canary = Class.new(Minitest::Test) do
    def test_assert = assert(false)
    def test_equal = assert_equal(1, 2)
    def test_raises = assert_raises(KeyError) {}
  end
  can_fail = %w[test_assert test_equal test_raises].none? { |name| Minitest.run_one_method(canary, name).passed? }

  File.write(report_file, JSON.generate({ token: token, tests: tests, can_fail: can_fail }))
  exit(passed ? 0 : 1)
end.call
