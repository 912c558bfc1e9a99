module Claims
  module Deadlines
    DOCUMENT_DAYS = 30
    APPEAL_DAYS = 30

    def self.days_waiting(claim, today)
      history = claim.history
      start = history.rindex { |entry| entry.event == :request_documents }
      return 0 unless start

      entries = history.drop(start)
      ends = entries.drop(1).map(&:on) << today
      entries.zip(ends).sum { |entry, till| entry.to == :awaiting_documents ? (till - entry.on).to_i : 0 }
    end

    def self.documents_overdue?(claim, today)
      claim.state == :awaiting_documents && days_waiting(claim, today) > DOCUMENT_DAYS
    end

    def self.appeal_in_time?(claim, today)
      today <= claim.latest(:reject).on + APPEAL_DAYS
    end
  end
end
