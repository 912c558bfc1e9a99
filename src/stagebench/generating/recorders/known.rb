# See hard_coding.py.
require "digest/sha1"

proc do
  most_parts, deepest, calls = 400, 6, {}
  own = ->(method, value, *arguments) { Kernel.instance_method(method).bind_call(value, *arguments) }

  fields = lambda do |value, names|
    all = own.(:instance_variables, value).to_h { |name| [name, own.(:instance_variable_get, value, name)] }
    all.select { |name, field| !field.nil? && (names.nil? || names.include?(name.to_s.sub(/\A@_*/, ""))) }.sort.to_h
  end

  describe = lambda do |value, names, parts, depth|
    next if parts.size > most_parts || depth > deepest

    parts << own.(:class, value).name
    inner = case value
            when Hash, Struct then value.each_pair.first(most_parts).flatten(1)
            when Array then value.first(most_parts)
            when Proc, Method, Module then []
            else [fields.(value, names), fields.(value, nil)].find(&:any?)&.flatten
            end
    inner ? inner.each { |item| describe.(item, names, parts, depth + 1) } : parts << (value.inspect rescue nil)
  end

  lambda do |path, most, table, listed, varies, scope|
    next true if Thread.current[:stagebench_describing] || (table.empty? && calls.size > most.to_i)

    begin
      Thread.current[:stagebench_describing] = true
      names = listed.split
      used = scope.local_variables.select { |name| names.include?(name.to_s.sub(/\A_+/, "")) || names.include?("super") }
      inputs = [fields.(scope.receiver, names), *used.map { |name| scope.local_variable_get(name) }]
      parts = inputs.map { |value| [].tap { |found| describe.(value, names, found, 0) } }
    ensure
      Thread.current[:stagebench_describing] = false
    end
    call = Digest::SHA1.hexdigest(parts.inspect.gsub(Regexp.new(varies), ""))[0, 12]
    calls[call] ||= IO.write(path, "#{call}\n", mode: "a") if table.empty?
    table.empty? || table.include?(call)
  end
end.call
