require "date"

module Claims
  class Error < StandardError; end
  class NotFound < Error; end
  class InvalidTransition < Error; end
  class Refused < Error; end
  class CoverExhausted < Error; end
end

require_relative "claims/policy"
require_relative "claims/claim"
require_relative "claims/register"
require_relative "claims/cover_ledger"
require_relative "claims/state_machine"
require_relative "claims/deadlines"
require_relative "claims/workflow"
require_relative "claims/payouts"
require_relative "claims/reports"
require_relative "claims/desk"
