require "minitest/autorun"
require "press"

class SiteTest < Minitest::Test
  def setup
    @site = Press::Site.new
  end

  def test_plain_title
    assert_equal "the-mayors-cafe-opens", @site.publish(1, "The Mayor's café opens!")
  end

  def test_repeated_title
    assert_equal %w[road-works road-works-2], [1, 2].map { |id| @site.publish(id, "Road works") }
  end

  def test_repeated_long_title
    title = "Council approves the new harbour bridges"
    @site.publish(1, title)
    assert_equal "council-approves-the-new-harbour-2", @site.publish(2, title)
  end

  def test_long_title
    assert_equal "council-approves-the-new-harbour-bridges",
                 @site.publish(1, "Council approves the new harbour bridges at last")
  end
end
