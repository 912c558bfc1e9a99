require "minitest/autorun"
require "claims"

class ClaimRulesTest < Minitest::Test
  DAY = Date.new(2025, 4, 1)
  EXCESS = 20_000

  def setup
    @desk = Claims::Desk.new
    @desk.add_policy("P1", term: Date.new(2025, 1, 1)..Date.new(2025, 12, 31), limit: 1_000_000, excess: EXCESS)
  end

  def submitted = @desk.submit("P1", incident_on: DAY - 2, handler: "h1", on: DAY)
  def in_review = submitted.tap { |id| @desk.review(id, on: DAY) }
  def approve(id, payable) = @desk.approve(id, loss: payable + EXCESS, on: DAY)
  def assessed(payable) = in_review.tap { |id| approve(id, payable) }
  def sign_off(id) = @desk.sign_off(id, by: "lead", on: DAY)
  def reassign(id, handler = "h2") = @desk.reassign(id, handler: handler, on: DAY)
  def commands(id, *names) = names.each { |name| @desk.public_send(name, id, on: DAY) }
  def pay(id) = @desk.pay(id, on: DAY).reference
  def notice(reference, outcome) = @desk.bank_notice(reference, outcome, on: DAY)
  def state(id) = @desk.claim(id).state
  def cover = @desk.cover("P1").to_h.values_at(:reserved, :paid, :available)

  def snapshot(id)
    claim = @desk.claim(id)
    [claim.state, claim.history.map(&:to_h), claim.payable, claim.handler, cover, @desk.payments(id).map(&:state)]
  end

  def assert_unchanged(id)
    before = snapshot(id)
    yield
    assert_equal before, snapshot(id)
  end

  def test_repeated_holds_reserve_once
    id = assessed(80_000)
    commands(id, :hold, :release, :hold)
    assert_equal [80_000, 0, 920_000], cover
    commands(id, :release)
    notice(pay(id), :settled)
    assert_equal [0, 80_000, 920_000], cover
  end

  def test_reassigning_an_approved_claim_changes_only_the_handler
    id = assessed(80_000)
    reassign(id)
    assert_equal [:approved, "h2", 80_000], [state(id), @desk.claim(id).handler, @desk.claim(id).payable]
    assert_equal [80_000, 0, 920_000], cover
  end

  def test_reserved_claim_needs_no_further_cover
    id = assessed(500_000)
    assessed(500_000)
    commands(id, :hold, :release)
    reassign(id)
    notice(pay(id), :returned)
    assert_equal :approved, state(id)
    assert_equal [1_000_000, 0, 0], cover
  end

  def test_release_after_several_handlers_in_every_open_state
    waiting = in_review.tap { |id| commands(id, :request_documents) }
    ids = [submitted, in_review, waiting, assessed(600_000), assessed(80_000)]
    ids.each do |id|
      commands(id, :hold)
      %w[h2 h3 h4].each { |handler| reassign(id, handler) }
      commands(id, :release)
    end
    assert_equal %i[submitted in_review awaiting_documents awaiting_signoff approved], ids.map { |id| state(id) }
    assert_equal [80_000, 0, 920_000], cover
  end

  def test_second_hold_returns_to_where_it_began
    id = submitted
    commands(id, :hold, :release, :review, :hold)
    reassign(id)
    commands(id, :release)
    assert_equal :in_review, state(id)
  end

  def test_holds_on_two_claims_are_separate
    ids = [submitted, in_review]
    ids.each { |id| commands(id, :hold) }
    ids.each { |id| commands(id, :release) }
    assert_equal %i[submitted in_review], ids.map { |id| state(id) }
  end

  def test_history_has_every_accepted_command
    id = assessed(80_000)
    commands(id, :hold)
    reassign(id)
    commands(id, :release)
    assert_equal [[:submit, nil, :submitted], %i[review submitted in_review], %i[approve in_review approved],
                  %i[hold approved on_hold], %i[reassign on_hold on_hold], %i[release on_hold approved]],
                 @desk.claim(id).history.map { |entry| [entry.event, entry.from, entry.to] }
  end

  def test_approval_without_cover_changes_nothing
    2.times { assessed(450_000) }
    id = in_review
    assert_unchanged(id) { assert_raises(Claims::CoverExhausted) { approve(id, 100_001) } }
    assert_nil @desk.claim(id).payable
    assert_raises(Claims::InvalidTransition) { pay(id) }
    approve(id, 100_000)
    assert_equal [1_000_000, 0, 0], cover
  end

  def test_sign_off_without_cover_changes_nothing
    other = assessed(450_000)
    id = assessed(600_000)
    assert_unchanged(id) { assert_raises(Claims::CoverExhausted) { sign_off(id) } }
    commands(other, :withdraw)
    sign_off(id)
    assert_equal [600_000, 0, 400_000], cover
  end

  def test_large_claim_is_reserved_at_sign_off
    id = assessed(500_001)
    assert_equal [:awaiting_signoff, 500_001], [state(id), @desk.claim(id).payable]
    assert_equal [0, 0, 1_000_000], cover
    sign_off(id)
    commands(id, :hold, :release)
    assert_equal [500_001, 0, 499_999], cover
  end

  def test_refused_commands_change_nothing
    id = in_review
    assert_unchanged(id) do
      assert_raises(Claims::Refused) { approve(id, 0) }
      assert_raises(Claims::InvalidTransition) { commands(id, :release) }
    end
    approve(id, 600_000)
    reassign(id, "lead")
    assert_unchanged(id) { assert_raises(Claims::Refused) { sign_off(id) } }
  end

  def test_returned_payment_keeps_its_reserve
    id = assessed(80_000)
    2.times do
      notice(pay(id), :returned)
      assert_equal [80_000, 0, 920_000], cover
    end
    notice(pay(id), :settled)
    assert_equal [0, 80_000, 920_000], cover
    assert_equal %i[returned returned settled], @desk.payments(id).map(&:state)
  end

  def test_repeated_notice_does_not_touch_the_next_payment
    id = assessed(80_000)
    first = pay(id)
    notice(first, :returned)
    second = pay(id)
    assert_unchanged(id) { notice(first, :returned) }
    assert_empty @desk.reports.ready_to_pay
    notice(second, :settled)
    assert_equal :paid, state(id)
  end

  def test_contradicting_notice_does_not_touch_the_next_payment
    id = assessed(80_000)
    first = pay(id)
    notice(first, :returned)
    assert_unchanged(id) { notice(first, :settled) }
    pay(id)
    assert_unchanged(id) { notice(first, :settled) }
  end

  def test_notices_after_settlement_are_ignored
    id = assessed(80_000)
    reference = pay(id)
    reassign(id)
    notice(reference, :settled)
    assert_equal :paid, state(id)
    assert_unchanged(id) { %i[settled returned].each { |outcome| notice(reference, outcome) } }
  end

  def test_bad_notices_raise
    id = assessed(80_000)
    reference = pay(id)
    assert_unchanged(id) do
      assert_raises(Claims::NotFound) { notice("PAY-9999", :settled) }
      assert_raises(ArgumentError) { notice(reference, :lost) }
    end
  end

  def test_withdrawal_frees_only_its_own_reserve
    assessed(50_000)
    id = assessed(80_000)
    notice(pay(id), :returned)
    commands(id, :withdraw)
    assert_nil @desk.claim(id).payable
    assert_equal [50_000, 0, 950_000], cover
  end

  def test_claim_approved_again_after_an_appeal_is_reserved_again
    id = assessed(80_000)
    commands(id, :hold, :reject)
    assert_nil @desk.claim(id).payable
    assert_equal [0, 0, 1_000_000], cover
    commands(id, :appeal)
    approve(id, 60_000)
    assert_equal [60_000, 0, 940_000], cover
  end

  def test_one_appeal_within_thirty_days
    id = in_review
    commands(id, :reject)
    assert_raises(Claims::Refused) { @desk.appeal(id, on: DAY + 31) }
    @desk.appeal(id, on: DAY + 30)
    @desk.reject(id, on: DAY + 30)
    assert_raises(Claims::Refused) { @desk.appeal(id, on: DAY + 30) }
  end

  def test_days_on_hold_do_not_count_towards_lapsing
    id = in_review
    commands(id, :request_documents)
    @desk.reassign(id, handler: "h2", on: DAY + 5)
    @desk.hold(id, on: DAY + 10)
    @desk.reassign(id, handler: "h3", on: DAY + 20)
    assert_empty @desk.sweep(on: DAY + 45)
    @desk.release(id, on: DAY + 50)
    assert_empty @desk.sweep(on: DAY + 70)
    assert_equal [id], @desk.sweep(on: DAY + 71)
  end

  def test_claim_being_paid_cannot_be_held_withdrawn_or_paid_again
    id = assessed(80_000)
    pay(id)
    assert_unchanged(id) do
      %i[hold withdraw reject pay].each { |name| assert_raises(Claims::InvalidTransition) { commands(id, name) } }
    end
  end
end
