module Press
  class Registry
    def initialize
      @current = {}
      @owners = {}
    end

    def assign(id, title)
      base = Slug.shorten(Slug.from(title))
      slug = base
      number = 1
      slug = "#{base}-#{number += 1}" while taken?(slug, id)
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
