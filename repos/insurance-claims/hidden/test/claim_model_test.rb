require "minitest/autorun"
require "claims"

# The README's rules, with cover worked out afresh from the claims each time.
class ClaimModel
  OPEN = %i[submitted in_review awaiting_documents awaiting_signoff approved].freeze
  MOVES = {
    review: [%i[submitted], :in_review], request_documents: [%i[in_review], :awaiting_documents],
    receive_documents: [%i[awaiting_documents], :in_review], approve: [%i[in_review], :approved],
    sign_off: [%i[awaiting_signoff], :approved], pay: [%i[approved], :paying], hold: [OPEN, :on_hold],
    release: [%i[on_hold]], reassign: [OPEN + %i[on_hold paying]],
    reject: [%i[in_review awaiting_signoff on_hold], :rejected], appeal: [%i[rejected], :in_review],
    withdraw: [OPEN, :withdrawn]
  }.freeze
  POLICIES = { "P1" => [1_500_000, 20_000], "P2" => [700_000, 0] }.freeze
  Record = Struct.new(:id, :policy, :handler, :states, :payable, :reserved, :held_in, :rejected_on, :appealed, :waited, :payments) do
    def state = states.last
  end

  attr_reader :records

  def initialize
    @records = []
  end

  def submit(id, policy) = @records << Record.new(id, policy, "h1", [:submitted], nil, false, nil, nil, false, 0, {})

  def cover(policy)
    paid, reserved = @records.select { _1.policy == policy && _1.reserved }.partition { _1.state == :paid }.map { _1.sum(&:payable) }
    [reserved, paid, POLICIES[policy].first - reserved - paid]
  end

  # Returns the error that the command must raise, if any.
  def command(record, name, on:, loss: nil, by: nil, handler: nil)
    from, to = MOVES[name]
    return Claims::InvalidTransition unless from.include?(record.state)

    case name
    when :approve, :sign_off
      payable = loss ? loss - POLICIES[record.policy].last : record.payable
      return Claims::Refused if payable <= 0 || by == record.handler

      to = :awaiting_signoff if name == :approve && payable > 500_000
      return Claims::CoverExhausted if to == :approved && payable > cover(record.policy).last

      record.payable = payable
      record.reserved = to == :approved
    when :appeal
      return Claims::Refused if record.appealed || on - record.rejected_on > 30

      record.appealed = true
    when :reject, :withdraw then record.payable, record.reserved, record.rejected_on = nil, false, on
    when :request_documents then record.waited = 0
    when :hold then record.held_in = record.state
    when :release then to = record.held_in
    when :reassign then record.handler, to = handler, record.state
    end
    record.states << to
    nil
  end

  def notice(record, reference, outcome)
    return unless record.payments[reference] == :sent

    record.payments[reference] = outcome
    record.states << (outcome == :settled ? :paid : :approved)
  end

  def wait(days) = @records.each { _1.waited += days if _1.state == :awaiting_documents }

  def sweep = @records.select { _1.state == :awaiting_documents && _1.waited > 30 }.each { _1.states << :lapsed }.map(&:id)
end

class ClaimModelTest < Minitest::Test
  FIRST = Date.new(2025, 4, 1)
  LOSSES = [20_000, 20_001, 150_000, 350_000, 500_000, 520_000, 520_001, 700_000].freeze

  def test_seeded_desks
    20.times do |seed|
      @random = Random.new(seed)
      @desk = Claims::Desk.new
      @model = ClaimModel.new
      @today = FIRST
      ClaimModel::POLICIES.each { |number, (limit, excess)| @desk.add_policy(number, term: FIRST..FIRST, limit:, excess:) }
      160.times do |step|
        submit if step % 16 == 0
        record = pick(@model.records.last(5))
        case @random.rand(12)
        when 0 then pass_time
        when 1, 2 then notice(record)
        else command(record)
        end
        compare(record, "seed #{seed}, step #{step}")
      end
      @model.records.each { compare(_1, "seed #{seed}") }
    end
  end

  def pick(choices) = choices.sample(random: @random)

  def submit
    policy = pick(ClaimModel::POLICIES.keys)
    @model.submit(@desk.submit(policy, incident_on: FIRST, handler: "h1", on: @today), policy)
  end

  def pass_time
    days = pick([1, 10, 15, 30])
    @today += days
    @model.wait(days)
    assert_equal @model.sweep, @desk.sweep(on: @today).sort
  end

  def notice(record)
    return unless (reference = pick(record.payments.keys))

    outcome = pick(%i[settled returned returned])
    @model.notice(record, reference, outcome)
    @desk.bank_notice(reference, outcome, on: @today)
  end

  def command(record)
    likely = ClaimModel::MOVES.select { |_, (from, _)| from.include?(record.state) }.keys - %i[withdraw reject]
    name = pick(likely.empty? || @random.rand(4).zero? ? ClaimModel::MOVES.keys : likely)
    details = { approve: { loss: pick(LOSSES) }, sign_off: { by: pick(%w[h1 h2 lead]) }, reassign: { handler: pick(%w[h1 h2]) } }
              .fetch(name, {}).merge(on: @today)
    error = @model.command(record, name, **details)
    return assert_raises(error) { @desk.public_send(name, record.id, **details) } if error

    result = @desk.public_send(name, record.id, **details)
    return unless name == :pay

    assert_equal record.payable, result.amount
    record.payments[result.reference] = :sent
  end

  def compare(record, note)
    claim = @desk.claim(record.id)
    assert_equal [record.state, record.states, [nil, *record.states[..-2]], record.payable, record.handler, record.payments.to_a],
                 [claim.state, claim.history.map(&:to), claim.history.map(&:from), claim.payable, claim.handler,
                  @desk.payments(record.id).map { [_1.reference, _1.state] }], note
    assert_equal @model.cover(record.policy), @desk.cover(record.policy).to_h.values_at(:reserved, :paid, :available), note
  end
end
