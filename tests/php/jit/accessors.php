<?php
// Hooks and ArrayAccess methods are inlined, and a trace may leave from inside them.
class Loud {
    public function __construct(public $n) {}
    public function __destruct() { if ($this->n % 9 === 0) echo "~$this->n "; }
}
class Box implements ArrayAccess {
    public $items = [];
    public int $capped = 0 { get => $this->capped + 1; set => $value & 15; }
    public array $list = [] { &get { $this->list[] = 1; return $this->list; } }
    public $virtual { get => $this->items['v'] ?? new Loud(9); set { $this->items['v'] = $value; } }
    public private(set) string $guarded = '' { set => strtoupper($value); }
    public int $late { get => $this->late * 2; }
    public $peer { get => $this->peer?->peer ?? 'end'; }
    public function guard($text) { $this->guarded = $text; }
    public function offsetExists($key): bool { return isset($this->items[$key]); }
    public function offsetGet($key): mixed { return $key === 37 ? throw new Exception('odd key') : $this->items[$key] ?? 0; }
    public function offsetSet($key, $value): void { if ($key === null) $this->items[] = $value; else $this->items[$key] = $value; }
    public function offsetUnset($key): void {}
}
class Wider extends Box {
    public int $capped = 0 { get => parent::$capped::get() * 10; }
}
function make($n) { $box = $n % 5 ? new Box : new Wider; $box->items = ['v' => $n, 'held' => new Loud($n)]; return $box; }
function bump(&$n) { return ++$n; }
function same($n) { return $n; }

$cases = [
    function ($n, $box) { $box->capped = $n < 30 ? $n : ($n < 40 ? "$n" : "x$n"); return $box->capped + same($box->capped); },
    function ($n, $box) { $box->virtual = $n < 20 ? $n : $n / 8; return $box->virtual * 2; },
    function ($n, $box) { $copy = $box->capped; return $copy + ($box->capped = $n) + count($box->list); },
    function ($n, $box) { $box[$n & 3] = $box[$n] + 1; $box[] = "$n"; return count($box->items) + $box[1]; },
    function ($n, $box) { $box['held'] = new Loud($n); return $box['held']->n; },
    function ($n, $box) { $box->guard("g$n"); if ($n > 41) $box->guarded = 'outside'; return $box->guarded; },
    function ($n, $box) { if ($n === 3) $box->late = 4; return ($n === 42 ? new Box : $box)->late + 1; },
    fn ($n, $box) => ($n % 3 ? $box : [1, 2])[1] + ($n > 42 ? bump($box->capped) : 0),
    fn ($n) => make($n)->capped + make($n)['v'],
];
foreach ($cases as $case) {
    for ($n = 0, $box = new Box; $n < 45; $n++) {
        try {
            echo $case($n, $box), ' ';
        } catch (Throwable $error) {
            echo explode(', called', $error->getMessage())[0], ' ', json_encode(array_column($error->getTrace(), 'line')), "\n";
        }
    }
    echo "\n";
}

$first = new Box;
$first->peer = new Box;
for ($n = 0; $n < 6; $n++) echo $first->peer, ' ', (new Box)->virtual->n, ' ';
$lazy = new ReflectionClass(Box::class);
for ($n = 0; $n < 6; $n++) {
    $box = $n < 4 ? new Box : $lazy->newLazyGhost(function () { echo 'initialized '; });
    echo $box->capped + 1, ' ';
}
echo "\n";
