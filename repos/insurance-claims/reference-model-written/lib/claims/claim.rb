module Claims
  class Claim
    Entry = Data.define(:event, :from, :to, :on)

    attr_reader :id, :policy, :incident_on, :state
    attr_accessor :handler, :payable

    def initialize(id:, policy:, incident_on:, handler:, on:)
      @id = id
      @policy = policy
      @incident_on = incident_on
      @handler = handler
      @payable = nil
      @state = :submitted
      @history = [Entry.new(event: :submit, from: nil, to: :submitted, on: on)]
    end

    def history
      @history.dup
    end

    def move(event, to, on)
      @history << Entry.new(event: event, from: @state, to: to, on: on)
      @state = to
    end

    def state_before_hold
      latest(:hold)&.from
    end

    def latest(event)
      @history.reverse_each.find { |entry| entry.event == event }
    end

    def updated_on
      @history.last.on
    end
  end
end
