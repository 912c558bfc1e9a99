require "json"
require "net/http"
require "socket"
require "tmpdir"

# One puma process that serves web/ on a free loopback port.
class PumaServer
  HOST = "127.0.0.1".freeze
  WEB = File.expand_path("../web", __dir__)
  PATIENCE = 90 # seconds

  def initialize(database)
    @port = TCPServer.open(HOST, 0) { |socket| socket.addr[1] }
    @log = File.join(Dir.mktmpdir("puma"), "puma.log")
    pid = Process.spawn(
      { "RAILS_ENV" => "production", "LEAVE_DATABASE" => database },
      "puma", "--environment", "production", "--bind", "tcp://#{HOST}:#{@port}", "--threads", "2:2", "config.ru",
      chdir: WEB, in: File::NULL, %i[out err] => [@log, "w"]
    )
    @process = Process.detach(pid)
    wait_for_port
  end

  def request(verb, path, body = nil)
    Net::HTTP.start(HOST, @port, nil, read_timeout: PATIENCE, max_retries: 0) do |http|
      http.send_request(verb, path, body && JSON.generate(body), body && { "Content-Type" => "application/json" })
    end
  end

  def log = "--- puma on port #{@port} ---\n#{File.readlines(@log).last(40).join}"

  def stop
    Process.kill("KILL", @process.pid) if @process.alive?
    @process.join
  rescue Errno::ESRCH
    nil
  end

  private

  def wait_for_port
    deadline = now + PATIENCE
    until listening?
      raise "puma exited before it listened\n#{log}" unless @process.alive?

      if now > deadline
        stop
        raise "puma did not listen within #{PATIENCE} s\n#{log}"
      end
      sleep 0.1
    end
  end

  def listening?
    TCPSocket.new(HOST, @port).close
    true
  rescue SystemCallError
    false
  end

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
end
