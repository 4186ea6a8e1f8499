<?php
require __DIR__ . '/../pdo/attempt.inc';
ob_start(fn($text) => preg_replace('~ called in \S+ on line \d+| \(started from .*?\)~', '', $text));
ini_set('session.gc_probability', 0);

class Memory implements SessionHandlerInterface, SessionIdInterface, SessionUpdateTimestampHandlerInterface
{
    public array $stored = [];
    public array $answers = [];
    private int $ids = 0;

    private function answer(string $method, array $arguments, $usual)
    {
        echo "$method(", implode(', ', $arguments), ') ';
        $answer = $this->answers[$method] ?? $usual;
        return $answer instanceof Closure ? $answer() : $answer;
    }
    #[ReturnTypeWillChange] function open($path, $name) { return $this->answer('open', [$path, $name], true); }
    function close(): bool { return $this->answer('close', [], true); }
    function read($id): string|false { return $this->answer('read', [$id], $this->stored[$id] ?? ''); }
    function write($id, $data): bool { return $this->answer('write', [$id, $this->stored[$id] = $data], true); }
    function destroy($id): bool { return $this->answer('destroy', [$id], true); }
    function gc($lifetime): int|false { return $this->answer('gc', [$lifetime], 4); }
    #[ReturnTypeWillChange] function create_sid() { return $this->answer('create', [], 'id' . ++$this->ids); }
    function validateId($id): bool { return $this->answer('validate', [$id], isset($this->stored[$id])); }
    function updateTimestamp($id, $data): bool { return $this->answer('touch', [$id, $data], true); }
    function __destruct() { echo "destructed\n"; }
}

$handler = new Memory;
attempt('callbacks', function () use ($handler) {
    session_set_save_handler(...array_map(fn($name) => $handler->$name(...), ['open', 'close', 'read', 'write', 'destroy', 'gc']));
    return [session_id('first'), session_start(), $_SESSION['z'] = 0, session_write_close(), session_start(), session_write_close(), session_id('')];
});
attempt('install', fn() => [session_set_save_handler($handler), session_module_name()]);
attempt('write', fn() => [session_start(), $_SESSION['a'] = 1, session_write_close()]);
attempt('unchanged', fn() => [session_start(), session_gc(), session_create_id(), session_write_close()]);
attempt('refused', fn() => [$handler->answers = ['touch' => false], session_start(), session_write_close(), $handler->answers = []]);
attempt('eager', fn() => [session_start(['lazy_write' => 0, 'gc_probability' => 100]), session_write_close(), ini_set('session.gc_probability', 0)]);
attempt('strict', fn() => [session_id('made-up'), session_start(['use_strict_mode' => 1]), session_regenerate_id(), session_regenerate_id(true), session_destroy()]);
$throw = fn() => throw new LogicException('from the handler');
foreach ([['open', false], ['open', 'yes'], ['open', 0], ['open', $throw], ['read', false], ['read', $throw], ['write', false], ['write', $throw],
    ['destroy', false], ['create', 5], ['create', $throw], ['write', fn() => session_destroy()]] as [$method, $answer]) {
    $handler->answers = [$method => $answer];
    attempt("failing $method", fn() => [session_start(), session_write_close(), session_start(), session_regenerate_id(true), session_regenerate_id()]);
    $handler->answers = [];
    attempt('  then', fn() => [session_status(), session_abort(), session_id('')]);
}
attempt('not a handler', fn() => session_set_save_handler(new stdClass));
attempt('too few', fn() => session_set_save_handler('trim', 'trim', 'trim'));

class Reversed extends SessionHandler
{
    function read($id): string|false { return strrev(parent::read($id)); }
    function write($id, $data): bool { return parent::write($id, strrev($data)); }
}
attempt('parent', fn() => (new Reversed)->create_sid());
session_set_save_handler(new Reversed, false);
attempt('extended', fn() => [session_id(''), session_start(), $_SESSION['b'] = 2, session_write_close(),
    file_get_contents(sys_get_temp_dir() . '/sess_' . session_id()), session_start(['gc_maxlifetime' => PHP_INT_MAX]), $_SESSION, session_gc(), session_destroy()]);

session_set_save_handler($handler, false);
session_register_shutdown();
session_id('id1');
session_start();
session_abort();
session_set_save_handler($handler);
session_start();
$_SESSION['last'] = true;
echo "end\n";
