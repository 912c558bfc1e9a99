require "minitest/autorun"
require "press"

class SlugRulesTest < Minitest::Test
  def setup
    @site = Press::Site.new
  end

  def publish_many(count, title) = (1..count).map { |id| @site.publish(id, title) }

  def test_accents_apostrophes_and_punctuation
    assert_equal "zoes-creme-brulee-top-10", @site.publish(1, "  Zoë’s crème_brûlée -- TOP 10? ")
  end

  def test_titles_without_words
    assert_equal %w[article article-2], publish_many(2, "?!")
  end

  def test_word_that_ends_on_the_limit_is_kept
    assert_equal "winter-ferry-timetable-changes-announced", @site.publish(1, "Winter ferry timetable changes announced today")
  end

  def test_word_that_ends_past_the_limit_is_dropped
    assert_equal "winter-ferry-timetable-changes", @site.publish(1, "Winter ferry timetable changes criticised")
  end

  def test_no_hyphen_is_left_at_the_end
    assert_equal "winter-ferry-timetable-changes-approved", @site.publish(1, "Winter ferry timetable changes approved today")
  end

  def test_long_first_word_is_cut_to_the_room_left
    slugs = publish_many(10, "#{'z' * 50} sleep")
    assert_equal ["z" * 40, "#{'z' * 38}-2", "#{'z' * 37}-10"], slugs.values_at(0, 1, 9)
  end

  def test_longer_ending_takes_more_room
    slugs = publish_many(11, "Winter ferry timetable changes delayed again")
    assert_equal "winter-ferry-timetable-changes-delayed-2", slugs[1]
    assert_equal "winter-ferry-timetable-changes-delayed-9", slugs[8]
    assert_equal %w[winter-ferry-timetable-changes-10 winter-ferry-timetable-changes-11], slugs.last(2)
  end

  def test_word_that_ends_on_the_room_left_is_kept
    assert_equal "winter-ferry-timetable-changes-delayed-2", publish_many(2, "Winter ferry timetable changes delayed 1").last
  end

  def test_shortened_slug_may_itself_be_taken
    @site.publish(9, "Winter ferry timetable changes 2")
    assert_equal "winter-ferry-timetable-changes-3", publish_many(2, "Winter ferry timetable changes announced").last
  end

  def test_number_in_a_title_is_a_word
    assert_equal %w[route-66 route-66-2], publish_many(2, "Route 66")
  end

  def test_former_slug_stays_with_its_article
    ["Road works", "Road closed", "Road open"].each { |title| @site.publish(1, title) }
    assert_equal "road-works-2", @site.publish(2, "Road works")
    assert_equal "road-closed-2", @site.publish(3, "Road closed")
    assert_equal({ id: 1, title: "Road open", slug: "road-open" }, @site.find("road-works"))
  end

  def test_former_numbered_slug_is_skipped
    publish_many(2, "Road works")
    @site.publish(2, "Road open")
    assert_equal "road-works-3", @site.publish(3, "Road works")
  end

  def test_article_takes_its_former_slug_again
    publish_many(2, "Road works")
    publish_many(2, "Road open")
    assert_equal %w[road-works road-works-2], publish_many(2, "Road works")
    assert_equal "road-works", @site.find("road-open")[:slug]
  end

  def test_retitling_to_the_same_words_keeps_the_slug
    publish_many(2, "Road works")
    assert_equal %w[road-works road-works-2], publish_many(2, "ROAD WORKS!")
  end

  def test_unknown_slug_finds_nothing
    assert_nil @site.find("road-works")
  end
end
