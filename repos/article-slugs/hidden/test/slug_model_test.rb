require "minitest/autorun"
require "press"

# Seeded publishing and retitling, against the README's rules applied word by word.
class SlugModelTest < Minitest::Test
  WORDS = { "a" => "a", "2" => "2", "10" => "10", "Zoë’s" => "zoes", "CAFÉ" => "cafe", "won't" => "wont", "Road" => "road",
            "harbour" => "harbour", "Timetable" => "timetable", "reorganisation" => "reorganisation",
            **[36, 37, 38, 39, 40, 41].to_h { |length| ["Z" * length, "z" * length] } }.freeze
  GAPS = [" ", "  ", "_", " - ", ", ", "/"].freeze

  def fit(words, room)
    fitting = (1..words.size).map { |count| words.first(count).join("-") }.select { |slug| slug.length <= room }
    fitting.last || words.first[0, room]
  end

  def free_slug(words, id, owners)
    endings = (1..).lazy.map { |number| number == 1 ? "" : "-#{number}" }
    endings.map { |ending| fit(words, 40 - ending.length) + ending }.find { |slug| owners.fetch(slug, id) == id }
  end

  def test_seeded_sites
    6.times do |seed|
      random = Random.new(seed)
      headlines = Array.new(5) { Array.new(random.rand(0..7)) { WORDS.keys.sample(random: random) } }
      site = Press::Site.new
      owners = {}
      articles = {}
      90.times do
        id = random.rand(1..30)
        words = headlines.sample(random: random)
        title = "#{words.join(GAPS.sample(random: random))}!"
        slug = free_slug(words.empty? ? ["article"] : WORDS.values_at(*words), id, owners)
        assert_equal slug, site.publish(id, title), "seed #{seed}: #{title}"
        owners[slug] = id
        articles[id] = { id: id, title: title, slug: slug }
      end
      owners.each { |slug, id| assert_equal articles[id], site.find(slug) }
    end
  end
end
