// Prelude
function on_error($level, $message, $file, $line) {
    echo "[$message @$line]";
    $GLOBALS['i2'] = $line;
}
// Prelude
function show($value) {
    if (is_object($value)) {
        echo explode('@', get_class($value))[0], '#', spl_object_id($value);
        $value = $value instanceof Cell ? [$value->count, $value->ratio, $value->loose, $value->items, $value->label] : get_object_vars($value);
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
    public static array $table = [4, 5, 6];
    public string $label = 'c';
    public ?Cell $next = null;
    public function __construct(public $loose = 1) {}
    public function weigh($n) { return $n + $this->count; }
    public function advance(int $n): static { $this->count = ($this->count + $n) & 0xFFFF; return $this; }
    public function swap(array $items): array { $old = $this->items; $this->items = $items; return $old; }
    public function rename($label) { $old = $this->label; $this->label = $label; return $old; }
    public function adder() { return fn ($n) => $this->count + $n; }
    public static function make($loose = 2): static { return new static($loose); }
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
function assorted($n) {
    return match ($n % 7) {
        0 => new class extends Cell { public function weigh($n) { return $n * 0.5; } },
        1 => new class extends Cell { public $extra = 1; },
        2 => new class extends Doubled {},
        3 => new class extends Cell { public function weigh($n = 1, $more = 2) { return $more; } },
        4 => new class ('7') extends Cell {},
        5 => new Doubled,
        default => new Cell,
    };
}
// Prelude
final class Pair {
    public function __construct(public readonly int|float $left, public readonly mixed $right = null) {}
    public function with($left): Pair { return new Pair($left, $this->left); }
}
// Prelude
enum Suit: int { case Hearts = 0; case Spades = 1; public function rank(): int { return $this->value + 10; } }
// Prelude
class Magic implements ArrayAccess {
    private $stored = 2;
    public int $hooked = 0 { get => $this->hooked + 1; set => $value & 0xFF; }
    public function __get($name) { return $this->stored; }
    public function __set($name, $value) { $this->stored = $value; }
    public function __toString() { $GLOBALS['i2'] = 7; return 'magic'; }
    public function __call($name, $arguments) { return $this->stored + check($arguments[0]); }
    public static function __callStatic($name, $arguments) { return count($arguments); }
    public function __invoke($n) { return $n + $this->stored; }
    public function offsetExists($key): bool { return $key !== 1; }
    public function offsetGet($key): mixed { return $key; }
    public function offsetSet($key, $value): void { $this->stored = $value; }
    public function offsetUnset($key): void { $this->stored = 0; }
}
// Prelude
class Gauge {
    public $level { get => check($this->cell->count); set { $this->cell->count = $value; } }
    public function __construct(private Cell $cell) {}
}
// Prelude
class Bag implements ArrayAccess, Countable {
    private $items = ['n' => 1];
    public function __get($name) { return $this->items[$name] ?? 0; }
    public function __set($name, $value) { $this->items[$name] = $value === 21 ? throw new RuntimeException('21') : $value; }
    public function __isset($name) { return isset($this->items[$name]); }
    public function __toString() { return is_int($this->items['n']) ? 'bag' : 'other'; }
    public function offsetExists($key): bool { return isset($this->items[$key]); }
    public function offsetGet($key): mixed { return $this->items[$key] ?? check($key); }
    public function offsetSet($key, $value): void { $this->items[$key] = $value; }
    public function offsetUnset($key): void {}
    public function count(): int { return count($this->items); }
}
// Prelude
function record() { static $record = (object) ['n' => 1]; return $record; }
// Prelude
function &shelf($key) { static $shelf = [1, 2]; return $shelf[$key & 1]; }
// Prelude
function &fresh($value) { return $value; }
// Prelude
function bag() { static $bag = new Bag; return $bag; }
// Prelude
class Steps implements Iterator {
    private $at = 0;
    public function __construct(private $first, private $last) {}
    public function rewind(): void { $this->at = 0; }
    public function next(): void { $this->at++; }
    public function valid(): bool { return $this->at < 3; }
    public function current(): mixed { return $this->at < 2 ? check($this->first + $this->at) : $this->last; }
    public function key(): mixed { return $this->at; }
}
// Prelude
function magic() { static $magic = new Magic; return $magic; }
// Prelude
function bump(&$target, $by) { $target += $by; return $by; }
// Prelude
function same($value) { return $value; }
// Prelude
function changed(array $items, $n) { $items[1] = $n; return $items; }
// Prelude
function push(array &$items, $n) { $items[$n & 3] = $n; return count($items); }
// Prelude
function wrapped($depth, $text) { return $depth > 0 ? wrapped($depth - 1, $text . $depth) . ')' : $text; }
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
// Prelude
function delegating($n) { $sum = yield from [$n, 2]; yield from counting($n); return $sum ?? 7; }
// Prelude
function drain(Generator $generator) {
    for ($sum = 0; $generator->valid(); $generator->send(1)) {
        $sum ^= (int) $generator->current();
    }
    return $sum + (int) $generator->getReturn();
}
// Prelude
function sum_yielded($generator) { $sum = 0; foreach ($generator as $key => $value) { $sum += $key ^ (int) $value; } return $sum; }
// Prelude
function first_yielded($generator) { return (int) $generator->current(); }
