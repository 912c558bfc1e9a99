module Press
  module Slug
    LIMIT = 40

    def self.from(title)
      words = title.unicode_normalize(:nfd).gsub(/[\p{Mn}'’]/, "").downcase.scan(/[a-z0-9]+/)
      words.empty? ? "article" : words.join("-")
    end

    def self.shorten(slug, room = LIMIT)
      return slug if slug.length <= room

      # A hyphen at index `room` follows a word that fits exactly.
      slug[0, slug.rindex("-", room) || room]
    end

    # The slug to try at the given attempt, counting from 1.
    def self.candidate(slug, number)
      ending = number == 1 ? "" : "-#{number}"
      shorten(slug, LIMIT - ending.length) + ending
    end
  end
end
