<?php
// Magic methods and those of ArrayAccess, Countable, Iterator and Stringable are inlined. A trace may leave inside one,
// or between two that one instruction calls.
class Loud {
    public function __construct(public $n) {}
    public function __destruct() { if ($this->n % 7 === 0) echo "~$this->n "; }
}
class Bag implements ArrayAccess, Countable {
    private $items = ['n' => 0, 'text' => ''];
    public $turn = 0;
    public function __get($name) {
        if ($this->turn === 31) return $this->$name;
        if ($this->turn === 33) throw new Exception("no $name");
        return $this->turn === 35 ? 1.5 : $this->items[$name] ?? null;
    }
    public function __set($name, $value) {
        if ($this->turn === 37) throw new Exception("not $name");
        $this->items[$name] = $value;
    }
    public function __isset($name) { return $this->turn === 39 ? 'yes' : isset($this->items[$name]); }
    public function __toString(): string { return $this->turn === 33 ? throw new Exception('no text') : "bag$this->turn"; }
    public function offsetExists($key): bool { return $this->turn === 37 ? throw new Exception('unsure') : isset($this->items[$key]); }
    public function offsetGet($key): mixed { return $this->turn === 35 ? '12 monkeys' : $this->items[$key] ?? 0; }
    public function offsetSet($key, $value): void { $this->items[$key] = $this->turn === 39 ? throw new Exception('full') : $value; }
    public function offsetUnset($key): void {}
    #[ReturnTypeWillChange]
    public function count() { return $this->turn === 35 ? '7' : count($this->items); }
    public function with($name, $value) { $this->$name = $value; return $this; }
}
class Steps implements Iterator {
    private $at = 0;
    public function __construct(private $turn) {}
    public function rewind(): void { $this->at = 0; }
    public function next(): void { $this->at += $this->turn === 31 ? strlen("x$this->at") : 1; }
    public function valid(): bool { return $this->turn === 33 && $this->at ? throw new Exception('lost') : $this->at < 3; }
    public function current(): mixed { return $this->turn < 35 ? $this->at : new Loud($this->turn + $this->at); }
    public function key(): mixed { return $this->turn === 39 && $this->at ? throw new Exception('no key') : "k$this->at"; }
}
function fresh($n) { $bag = new Bag; $bag->turn = $n; $bag['held'] = new Loud($n); return $bag; }

$cases = [
    function ($n, $bag) { $bag->n = $n; $copy = $bag->n; return $copy . '/' . $bag->other; },
    function ($n, $bag) { $bag->n += $n; $bag->n++; $bag->text .= $n % 10; return $bag['n'] . strlen($bag['text']); },
    function ($n, $bag) { $bag['n'] += 2; $bag[$n & 1] *= 3; $bag['text'] .= 'x'; return $bag['n']; },
    function ($n, $bag) { if ($n === 20) $bag['late'] = 5; return ($bag->late ?? 'none') . ($bag['late'] ?? 'none'); },
    function ($n, $bag) { $bag[$n % 4] = 1; return (isset($bag[$n % 7]) ? 'y' : 'n') . (int) !isset($bag->late) . (int) isset($bag->n); },
    function ($n, $bag) { $text = (string) $bag; return count($bag) . "<$bag>" . ($bag . $n) . $text; },
    function ($n, $bag) { $bag->held = new Loud($n); return $bag->with('n', $n)->with('text', "t$n")->text; },
    fn ($n) => fresh($n)->held?->n + count(fresh($n)),
    function ($n) { $all = ''; foreach (new Steps($n) as $key => $step) $all .= $key . ($step->n ?? $step); return $all; },
    function ($n) { $count = 0; foreach ($n % 6 ? new Steps($n) : [1, 2] as $step) $count++; return $count; },
];
set_error_handler(function ($level, $message) { echo "[$message] "; });
foreach ($cases as $case) {
    for ($n = 0, $bag = new Bag; $n < 42; $n++) {
        try {
            $bag->turn = $n;
            echo $case($n, $bag), ' ';
        } catch (Throwable $error) {
            echo $error->getMessage(), ' ', json_encode(array_column($error->getTrace(), 'function')[0]), "\n";
        }
    }
    echo "\n";
}
