require "minitest/autorun"
require "claims"

class DeskTest < Minitest::Test
  DAY = Date.new(2025, 4, 1)

  def setup
    @desk = Claims::Desk.new
    @desk.add_policy("P1", term: Date.new(2025, 1, 1)..Date.new(2025, 12, 31), limit: 1_000_000, excess: 20_000)
    @id = @desk.submit("P1", incident_on: DAY - 2, handler: "h1", on: DAY)
    @desk.review(@id, on: DAY)
  end

  def state = @desk.claim(@id).state

  def test_claim_is_approved_and_paid
    @desk.approve(@id, loss: 100_000, on: DAY)
    assert_equal 80_000, @desk.cover("P1").reserved
    @desk.bank_notice(@desk.pay(@id, on: DAY).reference, :settled, on: DAY + 2)
    assert_equal :paid, state
    assert_equal({ reserved: 0, paid: 80_000, available: 920_000 }, @desk.cover("P1").to_h)
  end

  def test_large_claim_needs_a_second_person
    @desk.approve(@id, loss: 700_000, on: DAY)
    assert_raises(Claims::Refused) { @desk.sign_off(@id, by: "h1", on: DAY) }
    @desk.sign_off(@id, by: "h2", on: DAY)
    assert_equal :approved, state
  end

  def test_returned_payment_can_be_sent_again
    @desk.approve(@id, loss: 100_000, on: DAY)
    @desk.bank_notice(@desk.pay(@id, on: DAY).reference, :returned, on: DAY + 2)
    assert_equal "PAY-0002", @desk.pay(@id, on: DAY + 3).reference
  end

  def test_hold_on_an_approved_claim
    @desk.approve(@id, loss: 100_000, on: DAY)
    @desk.hold(@id, on: DAY + 1)
    @desk.release(@id, on: DAY + 5)
    assert_equal [:approved, 80_000], [state, @desk.cover("P1").reserved]
  end

  def test_new_handler_during_a_hold
    @desk.hold(@id, on: DAY + 1)
    @desk.reassign(@id, handler: "h2", on: DAY + 2)
    @desk.release(@id, on: DAY + 5)
    assert_equal :in_review, state
  end

  def test_claim_lapses_without_documents
    @desk.request_documents(@id, on: DAY)
    assert_empty @desk.sweep(on: DAY + 30)
    assert_equal [@id], @desk.sweep(on: DAY + 31)
  end
end
