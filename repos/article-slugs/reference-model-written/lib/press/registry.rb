module Press
  class Registry
    def initialize
      @current = {}
      @owners = {}
    end

    def assign(id, title)
      full = Slug.from(title)
      number = 1
      number += 1 while taken?(Slug.candidate(full, number), id)
      slug = Slug.candidate(full, number)
      @owners[slug] = id
      @current[id] = slug
    end

    def owner(slug) = @owners[slug]

    def current(id) = @current[id]

    private

    def taken?(slug, id)
      @owners.key?(slug) && @owners[slug] != id
    end
  end
end
