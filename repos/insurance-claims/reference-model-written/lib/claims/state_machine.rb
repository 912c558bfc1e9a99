module Claims
  # Runs a table of transitions on any record that has a state and can move.
  class StateMachine
    Transition = Data.define(:from, :to, :guard, :action)

    def initialize
      @transitions = {}
      @entry_hooks = {}
    end

    # `to` is a state, or a lambda that picks one. That lambda, the guard and the block all get the record and the
    # event's details. A guard returns the reason for refusing, or nil. The block also gets the target state. It runs
    # before the record moves and may stop the move by raising, which it must do before it changes anything.
    def event(name, from:, to:, guard: nil, &action)
      @transitions[name] = Transition.new(from: Array(from), to: to, guard: guard, action: action)
    end

    # The hook runs after every move to one of these states, even from that same state. It must not raise.
    def on_enter(*states, &hook)
      states.each { |state| (@entry_hooks[state] ||= []) << hook }
    end

    def fire(record, name, details)
      transition = @transitions.fetch(name)
      raise InvalidTransition, "cannot #{name} when #{record.state}" unless transition.from.include?(record.state)

      reason = transition.guard&.call(record, details)
      raise Refused, reason if reason

      on = details.fetch(:on)
      target = transition.to.respond_to?(:call) ? transition.to.call(record, details) : transition.to
      transition.action&.call(record, details, target)
      record.move(name, target, on)
      @entry_hooks.fetch(target, []).each { |hook| hook.call(record) }
      record
    end
  end
end
