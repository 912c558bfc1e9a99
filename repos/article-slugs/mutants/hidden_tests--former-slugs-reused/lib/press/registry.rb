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
      while taken?(slug, id)
        ending = "-#{number += 1}"
        slug = Slug.shorten(base, Slug::LIMIT - ending.length) + ending
      end
      @owners[slug] = id
      @current[id] = slug
    end

    def owner(slug) = @owners[slug]

    def current(id) = @current[id]

    private

    def taken?(slug, id)
      @current.any? { |other, used| used == slug && other != id }
    end
  end
end
