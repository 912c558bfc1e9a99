require_relative "press/slug"
require_relative "press/registry"

module Press
  class Site
    def initialize
      @registry = Registry.new
      @titles = {}
    end

    # Publishes the article, or retitles it if the id is known. Returns its slug.
    def publish(id, title)
      @titles[id] = title
      @registry.assign(id, title)
    end

    def find(slug)
      id = @registry.owner(slug)
      id && { id: id, title: @titles[id], slug: @registry.current(id) }
    end
  end
end
