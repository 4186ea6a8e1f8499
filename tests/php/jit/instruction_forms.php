<?php
// The instructions that are not operators, each in a function that runs often enough to be compiled.
const LIMIT = 3;
class Base {
    public $hooked = 1 { get => $this->hooked + 1; set => $value * 2; }
    public static function make() { return new static; }
}
class Derived extends Base {
    public $hooked { get => parent::$hooked::get() * 10; }
}
class Node {
    const KIND = 'node';
    public $items = [[1, 2], [3]];
    public $spare;
    public static $all = [[1, 2], [3]];
    public function __construct(public $id = 0) {}
    public static function name() { return static::class . self::KIND; }
    public function reader() { return function () { return [isset($this), $this->id, $this]; }; }
    public function id() { return $this->id; }
}
class Bag extends ArrayObject {
    public function user() {
        return function ($call) {
            $this['list'] = [1];
            $this['list'][] = 2;
            $this['list'][0]++;
            $this['count'] = 1;
            $this['count'] += 2;
            unset($this['list'][1]);
            $self = &$this;
            return [$call($this['count']), $call($this['list'][0]), $call($this) === $self];
        };
    }
}
function tally($n) { static $total = 0; return $total += $n; }
function &relay(array &$list) { return first($list); }
function &relayEach(array &$list) { yield first($list); }
function postponed($n) { try { throw new Exception("postponed $n"); } finally { yield $n; } }
function bump(&$value) { return ++$value; }
function same($value) { return $value; }
function &first(array &$list) { return $list[0]; }
function &lend(array &$list) { foreach ($list as $key => $_) { yield $list[$key]; } }
function inner($n) { $sent = yield $n; yield $sent; return $n * 2; }
function outer($n) { $result = yield from inner($n); yield $result; }
function checked($n): string { try { return $n; } finally { $n++; } }
function kept($n): int { try { return $n; } finally { $n++; } }
function typed($n): int { return $n; }

$cases = [
    'intrinsics' => fn($n) => [strlen("n$n"), count(range(0, $n)), ord("$n"[0]), chr(65 + $n), LIMIT, Node::KIND, Node::name()],
    'elements' => function ($n) {
        $a = [[$n, 1], [2]];
        $a[0][1] = $n;
        $a[0][0] += 2;
        $a[1][0]++;
        $r = &$a[1];
        $r[] = $a[5] ?? $a[0][0];
        unset($a[0][1], $r);
        return $a;
    },
    'properties' => function ($n) {
        $o = new Node($n);
        $o->items[0][] = $o->spare ?? $o->id;
        $o->items[1][0]++;
        $r = &$o->id;
        $r++;
        unset($o->items[0][0], $o->spare);
        return [clone $o, $o::class, $o->id()];
    },
    'statics' => function ($n) {
        Node::$all[0][1] = $n;
        Node::$all[1][0]++;
        $r = &Node::$all;
        $r[2] = Node::$all[9] ?? Node::$all[0];
        unset(Node::$all[2][0]);
        try { unset(Node::$all); } catch (Error $error) { return [$r, $error->getMessage()]; }
    },
    'arguments' => function ($n) {
        $results = [];
        foreach (['bump', 'same'] as $name) {
            $call = $name(...);
            [$a, $o, $variable, $list] = [[[$n], $n], new Node($n), 'n', 'a'];
            $results[] = [$call($n), $call($a[1]), $call($a[0][0]), $call($o->id), $call($o->items[0][0]), $call(first($a[0]))];
            $results[] = [$call(Node::$all[1][0]), $call($$variable), $call($$list[0][0])];
            $results[] = [$call($GLOBALS['counter']), $call($GLOBALS['table'][0]), $call(first(...[&$a[0]]))];
        }
        $read = 'count';
        return [$results, $read(Node::$all)];
    },
    'known arguments' => function ($n) {
        [$a, $o, $call] = [[[$n], $n], new Node($n), fn($value) => $value];
        return [$call($n), $call($a[1]), $call($a[0][0]), $call($o->id), $call($o->items[0][0]), $call(Node::$all), $call(Node::$all[1]), $call(same($n))];
    },
    'named variables' => function ($n) {
        [$a, $name, $other] = [[[$n, 1]], 'a', 'n'];
        $$name[0][] = $$other;
        $$name[0][0]++;
        $r = &$$other;
        unset($$name[0][1], $$other);
        return [$a, $r, $$other ?? 'gone'];
    },
    'globals' => function ($n) {
        global $counter;
        $GLOBALS['table'][1] = $GLOBALS['absent'] ?? $GLOBALS['counter'];
        $GLOBALS['table'][0]++;
        $r = &$GLOBALS['spare'];
        $copy = $GLOBALS;
        unset($GLOBALS['table'][1], $GLOBALS['spare']);
        return [++$counter, $copy['table']];
    },
    'present globals' => fn($n) => [$GLOBALS['counter'] ?? $n, isset($GLOBALS['table'][0])],
    'checked returns' => fn($n) => kept($n),
    'this' => fn($n) => new Bag()->user()(same(...)),
    'removal' => function ($n) { $a = [$n, 1, 'key' => 2]; unset($a[1], $a['key']); return $a; },
    'relayed references' => function ($n) {
        $a = [$n];
        $r = &relay($a);
        foreach (relayEach($a) as &$lent) $lent++;
        return $r;
    },
    'rethrow' => function ($n) {
        try { foreach (postponed($n) as $_); } catch (Exception $error) { return $error->getMessage(); }
    },
    'static variables' => function ($n) {
        $count = function () use ($n) { static $calls = same(10); return $calls += $n; };
        return [$count(), $count(), $count(), tally($n)];
    },
    'arrays' => function ($n) {
        $a = [$n, $n + 1];
        [$x, $y] = $a;
        [&$p] = $a;
        $p++;
        return [['x' => $x, 'y' => $y], [$n => $x, ...$a, $y], [&$x]];
    },
    'loops' => function ($n) {
        $a = [1, 2, $n];
        foreach ($a as &$value) $value *= 2;
        unset($value);
        foreach ($a as $key => $value) $n += $key * $value;
        foreach (lend($a) as &$lent) $lent++;
        return [$n, $a];
    },
    'calls' => function ($n) {
        $a = [$n];
        $r = &first($a);
        $s = &first(...[&$a]);
        $r++;
        same(new Node)->id = $n;
        same($n) + 1;
        return [same(value: $n), same(...$a), $s, checked($n), typed($n), (new Node($n))->reader()(), Derived::make()->hooked];
    },
    'generators' => fn($n) => iterator_to_array(outer($n), false),
    'choices' => function ($n) {
        switch ($n % 3) { case 0: $word = 'a'; break; case 1: $word = 'b'; break; case 2: $word = 'c'; break; case 3: case 4: $word = 'd'; }
        try { return match ($n) { 100 => 1 }; } catch (UnhandledMatchError $error) { return [$word, $error->getMessage()]; }
    },
    'exceptions' => function ($n) {
        try {
            try {
                try { throw new Exception("first $n"); } finally { throw new Exception('second'); }
            } finally { $n++; }
        } catch (Exception $error) { return [$n, $error->getPrevious()->getMessage()]; }
    },
    'silence' => function ($n) { echo $n, ' '; assert($n >= 0); return @$absent; },
    'scripts' => function ($n) {
        $file = __DIR__ . '/instruction_forms.inc';
        return [include $file, require $file, include_once $file, require_once $file, eval('return $n;')];
    },
    'ticks' => function ($n) { declare(ticks=1) { $n++; $n *= 2; } return $n; },
];

[$counter, $table] = [0, [0]];
foreach ($cases as $name => $case) {
    for ($n = 0; $n < 12; $n++) $results[$n] = json_encode($case($n));
    echo "$name: $results[11] ", md5(implode($results)), "\n";
}
