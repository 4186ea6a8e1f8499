<?php
// constructs.php PHPR PHP [PATTERN]: how fast each engine runs one construct in a hot loop, slowest first.
// The exit code is 1 if the engines' results differ.

require __DIR__ . '/cases.php';

class Point
{
    public int $hooked = 0 { get => $this->hooked + 1; set => $value & 0xFF; }
    public int $sum { get => $this->x + $this->y; }
    public function __construct(public int $x = 1, public int $y = 2) {}
    public function plus($n) { return $n + $this->x; }
    public function &reference() { return $this->y; }
    public function __toString() { return 'point'; }
}

class Proxy implements ArrayAccess, Countable, IteratorAggregate
{
    private array $data = ['a' => 1, 'b' => 2];
    public function __get($name) { return $this->data[$name]; }
    public function __set($name, $value) { $this->data[$name] = $value; }
    public function __isset($name) { return isset($this->data[$name]); }
    public function __call($name, $arguments) { return $arguments[0] + strlen($name); }
    public static function __callStatic($name, $arguments) { return $arguments[0] + strlen($name); }
    public function offsetExists($key): bool { return isset($this->data[$key]); }
    public function offsetGet($key): mixed { return $this->data[$key]; }
    public function offsetSet($key, $value): void { $this->data[$key] = $value; }
    public function offsetUnset($key): void { unset($this->data[$key]); }
    public function count(): int { return count($this->data); }
    public function getIterator(): Iterator { return new ArrayIterator($this->data); }
}

class Countdown implements Iterator
{
    public function __construct(private int $left) {}
    public function rewind(): void {}
    public function valid(): bool { return $this->left > 0; }
    public function current(): mixed { return $this->left; }
    public function key(): mixed { return -$this->left; }
    public function next(): void { $this->left--; }
}

enum Colour: int { case Red = 0; case Green = 1; }

function add($a, $b = 0, $c = 0) { return $a + $b + $c; }
function arguments() { return func_get_args(); }
function compacted($a, $b) { return compact('a', 'b'); }

// Each has its number of turns, and gives a result to compare.
$cases = [
    'named arguments' => [5000000, function ($n) { for ($sum = 0; $n--;) $sum += add(c: $n, a: 1); return $sum; }],
    'spread arguments' => [3000000, function ($n) { for ($sum = 0, $a = [1, 2]; $n--;) $sum += add(...$a) + add($n, ...$a); return $sum; }],
    'spread into a built-in' => [2000000, function ($n) { for ($sum = 0, $a = [1, 2, 3]; $n--;) $sum += max($n, ...$a); return $sum; }],
    'spread into an array' => [1500000, function ($n) { for ($sum = 0, $a = range(1, 4); $n--;) $sum += count([...$a, $n, ...$a]); return $sum; }],
    'call_user_func' => [2000000, function ($n) { for ($sum = 0, $f = add(...); $n--;) $sum += call_user_func($f, $n, 1); return $sum; }],
    'call_user_func_array' => [2000000, function ($n) { for ($sum = 0, $f = [new Point, 'plus']; $n--;) $sum += call_user_func_array($f, [$n]); return $sum; }],
    'array callable' => [2000000, function ($n) { for ($sum = 0, $f = [new Point, 'plus']; $n--;) $sum += $f($n); return $sum; }],
    'func_get_args' => [2000000, function ($n) { for ($sum = 0; $n--;) $sum += arguments($n, 1)[0]; return $sum; }],
    'compact' => [1500000, function ($n) { for ($sum = 0; $n--;) $sum += compacted($n, 1)['a']; return $sum; }],
    'return by reference' => [4000000, function ($n) { for ($p = new Point; $n--;) { $y = &$p->reference(); $y++; } return $p->y; }],
    '__call' => [2000000, function ($n) { for ($sum = 0, $p = new Proxy; $n--;) $sum += $p->find($n); return $sum; }],
    '__callStatic' => [2000000, function ($n) { for ($sum = 0; $n--;) $sum += Proxy::find($n); return $sum; }],
    '__get and __set' => [1500000, function ($n) { for ($p = new Proxy; $n--;) $p->a = $p->b + $n; return $p->a; }],
    '__isset' => [2000000, function ($n) { for ($sum = 0, $p = new Proxy; $n--;) $sum += isset($p->a); return $sum; }],
    '__toString' => [2000000, function ($n) { for ($sum = 0, $p = new Point; $n--;) $sum += strlen("$p!"); return $sum; }],
    'property hooks' => [1500000, function ($n) { for ($p = new Point; $n--;) $p->hooked = $p->hooked + $p->sum; return $p->hooked; }],
    'a hook into a variable' => [4000000, function ($n) { for ($sum = 0, $p = new Point; $n--; $sum += $value) $value = $p->sum; return $sum; }],
    'ArrayAccess' => [1500000, function ($n) { for ($p = new Proxy; $n--;) $p['a'] = $p['b'] + $n; return $p['a']; }],
    'Countable' => [3000000, function ($n) { for ($sum = 0, $p = new Proxy; $n--;) $sum += count($p); return $sum; }],
    'Iterator' => [1500000, function ($n) { $sum = 0; foreach (new Countdown($n) as $value) $sum += $value; return $sum; }],
    'IteratorAggregate' => [500000, function ($n) { for ($sum = 0, $p = new Proxy; $n--;) foreach ($p as $value) $sum += $value; return $sum; }],
    'a property by name' => [4000000, function ($n) { for ($p = new Point, $names = ['x', 'y']; $n--;) $p->{$names[$n & 1]} = $n; return $p->y; }],
    'foreach by reference' => [100000, function ($n) { for ($a = range(1, 50); $n--;) foreach ($a as &$value) $value ^= $n; return $a[7]; }],
    'foreach over an object' => [1000000, function ($n) { for ($sum = 0, $p = (object) ['a' => 1, 'b' => 2, 'c' => 3]; $n--;) foreach ($p as $value) $sum += $value; return $sum; }],
    'clone' => [2000000, function ($n) { for ($p = new Point; $n--; $p->x++) $p = clone $p; return $p->x; }],
    'Enum::from' => [3000000, function ($n) { for ($sum = 0; $n--;) $sum += Colour::from($n & 1)->value; return $sum; }],
    'numeric strings' => [4000000, function ($n) { for ($sum = 0, $a = ['12', '345', '6.5']; $n--;) $sum += $a[$n % 3] * 2; return $sum; }],
    'the @ operator' => [4000000, function ($n) { for ($sum = 0, $a = [1, 2]; $n--;) $sum += @$a[$n & 1]; return $sum; }],
    'SplObjectStorage' => [2000000, function ($n) { for ($s = new SplObjectStorage, $a = [new Point, new Point]; $n--;) $s[$o = $a[$n & 1]] = isset($s[$o]) ? $s[$o] + 1 : 0; return $s[$o]; }],
    'SplQueue' => [2000000, function ($n) { for ($sum = 0, $q = new SplQueue; $n--; $sum += $q->dequeue()) $q->enqueue($n); return $sum; }],
    'SplPriorityQueue' => [300000, function ($n) { for ($q = new SplPriorityQueue; $n--;) $q->insert($n, $n * 7919 % 1000003); for ($sum = 0; !$q->isEmpty();) $sum ^= $q->extract(); return $sum; }],
    'ArrayObject' => [3000000, function ($n) { for ($a = new ArrayObject(['a' => 1, 'b' => 2]); $n--;) $a['a'] = $a['b'] + $n; return $a['a']; }],
    'fibers' => [1000000, function ($n) { ($f = new Fiber(function () { while (true) Fiber::suspend(1); }))->start(); for ($sum = 0; $n--;) $sum += $f->resume(); return $sum; }],
    'eval' => [50000, function ($n) { for ($sum = 0; $n--;) $sum += eval("return $n + 1;"); return $sum; }],
];

$rows = [];
foreach (chosenCases($cases, $argv) as $case => $size) {
    [[$ours, $result], [$theirs, $expected]] = measure([$argv[1], $argv[2]], $case, $size);
    if ($result === null || $result !== $expected) {
        fwrite(STDERR, "$case: the results differ\n");
        exit(1);
    }
    $rows[] = [$theirs / $ours, $case, $ours * 1e6 / $size, $theirs * 1e6 / $size];
}
sort($rows);
echo "| Construct | phpr, ns | PHP, ns | Ratio |\n|---|--:|--:|--:|\n";
foreach ($rows as [$ratio, $case, $ours, $theirs]) {
    printf("| %s | %.1f | %.1f | %.2f |\n", $case, $ours, $theirs, $ratio);
}
printf("\nGeometric mean of %d: %.2f\n", count($rows), array_product(array_column($rows, 0)) ** (1 / count($rows)));
