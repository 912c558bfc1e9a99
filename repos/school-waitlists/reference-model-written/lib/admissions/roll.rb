module Admissions
  # Which class each pupil is in.
  class Roll
    def initialize
      @classes = {}
      @listeners = []
    end

    # The listener is given a class whose pupils have changed.
    def on_change(&listener)
      @listeners << listener
    end

    def class_of(child)
      @classes[child.id]
    end

    def at_school?(child, code)
      class_of(child)&.school == code
    end

    def pupils(klass)
      @classes.select { |_, held| held == klass }.keys
    end

    def size(klass)
      @classes.values.count(klass)
    end

    # Returns the class that the child has left, if any.
    def enrol(child, klass)
      previous = class_of(child)
      @classes[child.id] = klass
      announce(previous) if previous
      announce(klass)
      previous
    end

    # Returns the class that the child has left, if any.
    def remove(child)
      previous = @classes.delete(child.id)
      announce(previous) if previous
      previous
    end

    private

    def announce(klass)
      @listeners.each { |listener| listener.call(klass) }
    end
  end
end
