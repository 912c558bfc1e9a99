require "fileutils"
require "json"
require "net/http"
require "socket"
require "tmpdir"

# The web app under puma in production mode, run from a folder of its own that holds its database and log.
class Server
  WEB = File.expand_path("../web", __dir__)
  HOST = "127.0.0.1"
  DEADLINE_SECONDS = 90

  def initialize
    @folder = Dir.mktmpdir("freight")
    @log = File.join(@folder, "puma.log")
    FileUtils.touch(@log)
  end

  def create_database
    pid = launch("ruby", "-r", "#{WEB}/config/environment", "#{WEB}/db/schema.rb")
    raise "the schema did not load" unless Process.wait2(pid).last.success?
  end

  def start
    @port = TCPServer.open(HOST, 0) { |socket| socket.addr[1] }
    @puma = Process.detach(launch("puma", "-e", "production", "-b", "tcp://#{HOST}:#{@port}", "#{WEB}/config.ru"))
    deadline = now + DEADLINE_SECONDS
    until listening?
      raise "puma exited: #{@puma.value}" unless @puma.alive?
      raise "puma did not listen within #{DEADLINE_SECONDS} seconds" if now > deadline

      sleep 0.1
    end
  end

  def stop
    return unless @puma&.alive?

    Process.kill("TERM", @puma.pid)
    Process.kill("KILL", @puma.pid) unless @puma.join(10)
    @puma.join
  rescue Errno::ESRCH
    nil
  end

  def remove
    stop
    FileUtils.remove_entry(@folder)
  end

  def log = File.read(@log)

  def get(path) = exchange { |http| http.get(path, "Accept" => "application/json") }

  def post(path, body)
    exchange { |http| http.post(path, JSON.generate(body), "Content-Type" => "application/json") }
  end

  private

  def launch(*command)
    env = { "RAILS_ENV" => "production", "FREIGHT_DATABASE" => "#{@folder}/quotes.sqlite3", "FREIGHT_ENGINE" => nil }
    Process.spawn(env, *command, chdir: @folder, in: File::NULL, %i[out err] => [@log, "a"])
  end

  def listening?
    TCPSocket.new(HOST, @port).close
    true
  rescue Errno::ECONNREFUSED
    false
  end

  def exchange(&request)
    response = Net::HTTP.start(HOST, @port, nil, read_timeout: DEADLINE_SECONDS, &request)
    [response.code.to_i, response.content_type == "application/json" ? JSON.parse(response.body) : response.body]
  end

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
end
