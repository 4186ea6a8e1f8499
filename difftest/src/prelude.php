// Prelude
set_error_handler(function ($level, $message, $file, $line) {
    echo "[$message @$line]";
    $GLOBALS['i2'] = $line;
});
// Prelude
function show($value) {
    if (is_object($value)) {
        echo get_class($value), '#', spl_object_id($value);
        $value = $value instanceof Cell ? [$value->count, $value->ratio, $value->loose, $value->items] : [];
    }
    if (!is_array($value)) {
        echo var_export($value, true), ' ';
        return;
    }
    echo '[';
    foreach ($value as $key => $element) {
        echo is_int($key) ? $key : "'$key'", '=>';
        show($element);
    }
    echo '] ';
}
// Prelude
function report(Throwable $error) {
    // Messages about arguments end with the script's path, which differs from run to run.
    echo '<', explode(', called in', $error->getMessage())[0], ' @', $error->getLine();
    foreach ($error->getTrace() as $frame) {
        echo ' ', $frame['line'] ?? 0;
    }
    echo ">\n";
}
// Prelude
class Cell {
    const STEP = 3;
    public static $shared = 0;
    public int $count = 0;
    public float $ratio = 0.5;
    public array $items = [1, 2, 3];
    public ?Cell $next = null;
    public function __construct(public $loose = 1) {}
    public function weigh($n) { return $n + $this->count; }
    public function advance(int $n): static { $this->count = ($this->count + $n) & 0xFFFF; return $this; }
    public static function half($n) { static::$shared++; return $n / 2; }
}
// Prelude
class Doubled extends Cell {
    public function weigh($n) { return parent::weigh($n) * 2; }
}
// Prelude
class Noisy extends Cell {
    public function weigh($n) { return $n - $this->ratio; }
    public function __destruct() { echo '~', spl_object_id($this), ' '; $GLOBALS['i2'] = $this->count; }
}
// Prelude
class Magic implements ArrayAccess {
    private $stored = 2;
    public int $hooked = 0 { get => $this->hooked + 1; set => $value & 0xFF; }
    public function __get($name) { return $this->stored; }
    public function __set($name, $value) { $this->stored = $value; }
    public function __toString() { $GLOBALS['i2'] = 7; return 'magic'; }
    public function offsetExists($key): bool { return $key !== 1; }
    public function offsetGet($key): mixed { return $key; }
    public function offsetSet($key, $value): void { $this->stored = $value; }
    public function offsetUnset($key): void { $this->stored = 0; }
}
// Prelude
function magic() { static $magic = new Magic; return $magic; }
// Prelude
function bump(&$target, $by) { $target += $by; return $by; }
// Prelude
function check($n) { if (($n & 31) === 5) { throw new RuntimeException("bad $n"); } return $n; }
// Prelude
function nested_check($n) { $held = new Noisy; return check($n) + 1; }
// Prelude
function to_int(int $n): int { return $n; }
// Prelude
function to_float(float $x): float { return $x; }
// Prelude
function to_string(string $s): string { return $s; }
// Prelude
function descend($depth, $n) { return $depth > 0 ? descend($depth - 1, $n + $depth) - 1 : $n; }
// Prelude
function spread($first = 4, ...$rest) { return $first + count($rest); }
// Prelude
function counting($from) { try { for ($k = 0; $k < 3; $k++) { $from += (yield $k => $from) ?? 1; } } finally { echo '.'; } }
// Prelude
function resume($n) { static $generator; if (!$generator?->valid()) { $generator = counting(2); } return $generator->send($n) ?? 0; }
