module Admissions
  class Family
    attr_reader :id, :children
    attr_accessor :home

    def initialize(id, home)
      @id = id
      @home = home
      @children = []
    end
  end

  Child = Data.define(:id, :family, :year, :in_care) do
    def home
      family.home
    end

    def siblings
      family.children - [self]
    end
  end

  class Families
    def initialize(calendar)
      @calendar = calendar
      @families = {}
      @children = {}
      @listeners = []
    end

    def on_move(&listener)
      @listeners << listener
    end

    def add(id, home)
      raise Refused, "family #{id} exists" if @families.key?(id)

      @families[id] = Family.new(id, Point.from(home))
      id
    end

    def add_child(id, family_id, born_on, in_care)
      raise Refused, "child #{id} exists" if @children.key?(id)

      child = Child.new(id: id, family: family(family_id), year: @calendar.year_group(born_on), in_care: in_care)
      child.family.children << child
      @children[id] = child
      id
    end

    def move(id, home)
      moving = family(id)
      moving.home = Point.from(home)
      @listeners.each { |listener| listener.call(moving) }
    end

    def family(id)
      @families.fetch(id) { raise NotFound, "no family #{id}" }
    end

    def child(id)
      @children.fetch(id) { raise NotFound, "no child #{id}" }
    end
  end
end
