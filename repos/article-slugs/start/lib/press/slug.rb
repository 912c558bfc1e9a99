module Press
  module Slug
    LIMIT = 40

    def self.from(title)
      words = title.unicode_normalize(:nfd).gsub(/[\p{Mn}'’]/, "").downcase.scan(/[a-z0-9]+/)
      words.empty? ? "article" : words.join("-")
    end

    def self.shorten(slug, room = LIMIT)
      return slug if slug.length <= room

      head = slug[0, room]
      head[0, head.rindex("-") || room]
    end
  end
end
