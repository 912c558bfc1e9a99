require "minitest/autorun"
require "admissions"

# The README's rules, with every list worked out afresh and every class looked at in every round.
class AdmissionsModel
  SITES = { "ASH" => [0, 0], "BIRCH" => [400, 0], "CEDAR" => [0, 400], "DAMSON" => [400, 400] }.freeze
  YEARS = [1, 4].freeze
  CLASSES = SITES.keys.product(YEARS).freeze
  REACH = 150
  Pupil = Struct.new(:id, :family, :year, :in_care, :school, :choices, :number, :refused, :offer, :deadline)

  attr_reader :pupils, :homes, :places, :letters, :today

  def initialize(today)
    @today = today
    @pupils = []
    @homes = {}
    @places = CLASSES.to_h { [_1, 0] }
    @letters = []
  end

  def list(school, year)
    waiting = @pupils.select do |pupil|
      pupil.year == year && !pupil.refused.include?(school) &&
        pupil.choices.take_while { _1 != pupil.school && _1 != pupil.offer }.include?(school)
    end
    waiting.sort_by { order(_1, school) }
  end

  def status(pupil, lists)
    positions = pupil.choices.to_h { [_1, lists[[_1, pupil.year]].index(pupil.id)&.succ] }.compact
    [pupil.school, pupil.offer, pupil.offer && pupil.deadline, positions.to_a]
  end

  def turn_down(pupil)
    pupil.refused << pupil.offer
    pupil.offer = nil
  end

  def next_day
    @today += 1
    late = @pupils.select { _1.offer && _1.deadline < @today }
    late.each do |pupil|
      write(pupil, :lapsed, pupil.offer)
      turn_down(pupil)
    end
    round if late.any?
  end

  def round
    before = @pupils.map(&:offer)
    nil while CLASSES.count { |school, year| room?(school, year) && list(school, year).first&.then { _1.offer = school } } > 0
    @pupils.zip(before).each do |pupil, earlier|
      next if pupil.offer == earlier

      write(pupil, :replaced, earlier) if earlier
      write(pupil, :offer, pupil.offer)
      pupil.deadline = (@today + 1..@today + 7).reject { _1.cwday > 5 }.last
    end
  end

  def write(pupil, kind, school) = @letters << [@today, pupil.id, kind, school]

  private

  def room?(school, year) = @pupils.count { _1.year == year && (_1.school == school || _1.offer == school) } < @places[[school, year]]

  def order(pupil, school)
    gaps = @homes[pupil.family].zip(SITES[school]).map { |home, site| (home - site).abs }
    sibling = @pupils.any? { _1.family == pupil.family && _1.id != pupil.id && _1.school == school }
    [[pupil.in_care, sibling, gaps.max <= REACH, true].index(true), gaps.sum { _1 * _1 }, pupil.number]
  end
end

class AdmissionModelTest < Minitest::Test
  START = Date.new(2025, 10, 6)
  SCHOOLS = AdmissionsModel::SITES.keys
  STEPS = %i[wait wait apply apply accept accept decline resize resize withdraw leave admit move].freeze

  def test_seeded_terms
    7.times do |seed|
      open_office(seed)
      50.times do |step|
        send(step < 14 ? :apply : pick(STEPS))
        @model.round
        compare("seed #{seed}, step #{step}")
      end
    end
  end

  def pick(choices) = choices.sample(random: @random)
  def home = Array.new(2) { 50 * @random.rand(9) }
  def someone(&) = pick(@model.pupils.select(&))

  def open_office(seed)
    @random = Random.new(seed)
    @office = Admissions::Office.new(START)
    @model = AdmissionsModel.new(START)
    AdmissionsModel::CLASSES.each { @model.places[_1] = @random.rand(0..2) }
    AdmissionsModel::SITES.each do |code, site|
      corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map { |signs| site.zip(signs).map { |at, sign| at + sign * AdmissionsModel::REACH } }
      @office.add_school(code, site:, catchment: corners, places: AdmissionsModel::YEARS.to_h { [_1, @model.places[[code, _1]]] })
    end
    7.times { @office.add_family(_1, home: @model.homes[_1] = home) }
    16.times do |number|
      pupil = AdmissionsModel::Pupil.new("c#{number}", number % 7, number < 12 ? 1 : 4, number == 3, nil, [], nil, [])
      @office.add_child(pupil.id, family: pupil.family, born_on: Date.new(2021 - pupil.year, 3, 1), in_care: pupil.in_care)
      @model.pupils << pupil
      admit(pupil) if number > 10
    end
  end

  def wait
    day = @office.advance_to(@office.today + pick([1, 4, 8, 17]))
    @model.next_day while @model.today < day
  end

  def apply
    return unless (pupil = someone { _1.choices.empty? })

    pupil.choices = SCHOOLS.sample(@random.rand(2..4), random: @random)
    pupil.refused = []
    pupil.number = @office.apply(pupil.id, pupil.choices.dup)
  end

  def accept
    return unless (pupil = someone(&:offer))

    @office.accept(pupil.id)
    @model.write(pupil, :confirmed, pupil.offer)
    pupil.school = pupil.offer
    pupil.offer = nil
  end

  def decline
    return unless (pupil = someone(&:offer))

    @office.decline(pupil.id)
    @model.turn_down(pupil)
  end

  def resize
    klass = pick(AdmissionsModel::CLASSES)
    @office.set_places(*klass, @model.places[klass] = @random.rand(0..4))
  end

  def withdraw(command = :withdraw)
    return unless (pupil = someone { _1.choices.any? })

    @office.public_send(command, pupil.id)
    pupil.choices = []
    pupil.offer = nil
    pupil.school = nil if command == :leave
  end

  def leave = withdraw(:leave)

  def admit(pupil = someone { _1.choices.empty? })
    @office.admit(pupil.id, pupil.school = pick(SCHOOLS)) if pupil
  end

  def move
    family = @random.rand(7)
    @office.move_house(family, home: @model.homes[family] = home)
  end

  def compare(note)
    assert_equal @model.letters.slice!(0..).sort, @office.collect_letters.map { [_1.date, _1.child, _1.kind, _1.school] }.sort, note
    lists = AdmissionsModel::CLASSES.to_h { [_1, @model.list(*_1).map(&:id)] }
    assert_equal lists, AdmissionsModel::CLASSES.to_h { [_1, @office.waiting_list(*_1)] }, note
    pupil = pick(@model.pupils)
    status = @office.status(pupil.id)
    assert_equal @model.status(pupil, lists), [status.school, status.offer, status.reply_by, status.waiting.to_a], note
  end
end
