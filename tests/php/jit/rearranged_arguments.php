<?php
// Spread arguments and calls of __call become plain calls.
class Loud {
    public function __construct(public $n) {}
    public function __destruct() { if ($this->n % 7 === 0) echo "~$this->n "; }
}
class Facade {
    public function __call($name, $arguments) { return $name === 'fail' ? throw new Exception(json_encode($arguments)) : $name . json_encode($arguments); }
    public static function __callStatic($name, $arguments) { return static::class . "::$name" . count($arguments); }
    private function hidden() { return 'hidden'; }
    public function inside($n) { return static::absent($n) . self::absent($n) . $this->hidden(); }
    public static function outside($n) { return static::absent($n) . self::absent(); }
}
class Real extends Facade {
    public function find($n) { return "real$n"; }
}
function sum(int $a, $b = 10, $c = 100) { return $a + $b + $c; }
function rest($first, ...$rest) { return $first . count($rest); }
function change(&$a, $b = 0) { return $a += $b + 1; }
function held($a, $b) { $a = null; return $b; }
function boxed($n = 1) { return new Loud($n); }
function listed($n) { return [new Loud($n), $n]; }
function resumed($facade) { for ($n = 0; $n < 5; $n++) echo $facade->later($n, yield $n), Facade::later(yield); }

$cases = [
    fn ($n, $list) => sum(...$list),
    fn ($n, $list) => rest($n, ...$list, ...[1, 2]) . rest(...$list, ...$list),
    function ($n, $list) { return boxed(...$list)->n = $n; },
    fn ($n, $list) => (new Real)->find(sum(...$list)),
    fn ($n, $list, $facade) => [$n < 20 ? new Real : ($n < 30 ? $facade : 'Real'), $n % 9 === 8 ? 'hidden' : 'find']($n),
    fn ($n) => held(...listed($n)),
    fn ($n, $list) => max(0, ...$list) . sprintf('%s%s', ...$list),
    fn ($n, $list) => change(...$list) . json_encode($list),
    fn ($n, $list) => json_encode([0, ...$list, $n, ...$list, 'k' => 1, ...[$n]]) . count([...listed($n), $n]),
    fn ($n, $list, $facade) => ($n % 11 === 10 ? new Real : $facade)->find($n) . $facade->none(),
    fn ($n, $list, $facade) => $facade->hidden("a$n", new Loud($n), $n < 35 ? $n : $n / 2),
    fn ($n, $list, $facade) => $facade->spread($n, ...$list) . $facade->named(x: $n) . $facade->closure(...)($n),
    fn ($n, $list, $facade) => Facade::make($n, 2) . ($n < 30 ? Real::outside($n) : Facade::outside($n)) . $facade->inside($n),
    fn ($n, $list, $facade) => $n % 8 ? '' : $facade->fail($n, $n > 30 ? intdiv(1, 0) : 1),
];
foreach ($cases as $case) {
    for ($n = 0, $text = '', $facade = new Facade; $n < 40; $n++) {
        $list = match (true) { $n < 12 => [$n, 2], $n < 18 => [$n], $n < 22 => ["$n", 1.5, 3], $n < 24 => ['c' => 1, 'a' => $n], $n < 26 => [], default => [$n, 2] };
        if ($n === 30) $alias = &$list[1];
        try {
            $text .= $last = $case($n, $list, $facade);
        } catch (Throwable $error) {
            $text .= explode(' passed', $error->getMessage())[0] . json_encode(array_column($error->getTrace(), 'line'));
        }
    }
    echo $last, ' ', md5($text), "\n";
}
foreach (resumed(new Facade) as $n) echo ' ';
$abandoned = resumed(new Facade);
$abandoned->current();
echo "\n";
