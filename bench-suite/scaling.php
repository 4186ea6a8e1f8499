<?php
// scaling.php PHPR PHP [PATTERN]: how much longer ten times the work takes, on each engine.
// The exit code is 1 if the engines' results differ, or if phpr's time grows much faster than both the work and PHP's time.

require __DIR__ . '/cases.php';

function lines(int $count, callable $line): string
{
    return implode("\n", array_map($line, range(1, $count)));
}

function named(int $count): array
{
    return array_flip(array_map(fn ($number) => "key$number", range(1, $count)));
}

function runFile(string $code): mixed
{
    file_put_contents($file = tempnam(sys_get_temp_dir(), 'scaling'), "<?php $code");
    try {
        return require $file;
    } finally {
        unlink($file);
    }
}

// Each has its smaller size, and gives a result to compare.
$cases = [
    'append to a string' => [500000, function ($n) { for ($s = ''; $n--;) $s .= "$n,"; return strlen($s); }],
    'append to a property' => [500000, function ($n) { for ($o = (object) ['s' => '']; $n--;) $o->s .= $n; return strlen($o->s); }],
    'append to an element' => [500000, function ($n) { for ($a = [['']]; $n--;) $a[0][0] .= $n; return strlen($a[0][0]); }],
    'append by reference' => [300000, function ($n) { $push = fn (&$a, $v) => $a[] = $v; for ($a = []; $n--;) $push($a, $n); return count($a); }],
    'append to a static' => [300000, function ($n) { $push = function ($v) { static $a = []; $a[] = $v; return count($a); }; while ($n--) $size = $push($n); return $size; }],
    'write bytes' => [500000, function ($n) { for ($s = str_repeat('a', $n); $n--;) $s[$n] = 'b'; return crc32($s); }],
    'queue by array_shift' => [200000, function ($n) { for ($q = range(1, 100), $sum = 0; $n--; $q[] = $n) $sum += array_shift($q); return $sum; }],
    'queue by unset' => [200000, function ($n) { for ($q = range(0, $n), $i = 0; $i < $n; $i++) unset($q[$i]); return count($q); }],
    'evict the oldest key' => [50000, function ($n) { for ($c = named(1000); $n--; $c["n$n"] = 1) unset($c[array_key_first($c)]); return key($c); }],
    'stack by array_pop' => [50000, function ($n) { for ($a = named($n), $sum = 0; $a;) $sum += array_pop($a); return $sum; }],
    'unset the last key' => [100000, function ($n) { for ($a = range(1, $n); $a; $n++) unset($a[array_key_last($a)]); return $n; }],
    'walk by the pointer' => [50000, function ($n) { for ($a = named($n), $sum = 0; key($a) !== null; next($a)) $sum += current($a); return $sum; }],
    'unset in foreach' => [50000, function ($n) { $a = named($n); foreach ($a as $key => &$value) unset($a[$key]); return count($a); }],
    'keys a power of two apart' => [20000, function ($n) { for ($a = []; $n--;) $a[$n << 10] = 1; return count($a); }],
    'array union in place' => [50000, function ($n) { for ($a = []; $n--;) $a += ["k$n" => 1]; return count($a); }],
    'array_reduce into an array' => [3000, fn ($n) => count(array_reduce(range(1, $n), function ($a, $v) { $a[] = $v; return $a; }, []))],
    'sort sorted and equal keys' => [30000, function ($n) { $a = [...range(1, $n), ...array_fill(0, $n, 0)]; usort($a, fn ($x, $y) => $x <=> $y); return $a[$n]; }],
    'array_unique and array_diff' => [20000, fn ($n) => count(array_diff(array_unique(array_keys(named($n))), array_keys(named($n >> 1))))],
    'preg_match at offsets' => [30000, function ($n) { for ($s = str_repeat('é1 ', $n), $at = 0; preg_match('/\G\S+ /u', $s, $m, 0, $at);) $at += strlen($m[0]); return $at; }],
    'strtok' => [100000, function ($n) { for ($word = strtok(str_repeat('ab ', $n), ' '); $word !== false; $n++) $word = strtok(' '); return $n; }],
    'read lines' => [50000, function ($n) { $f = fopen('php://memory', 'r+'); while ($n--) fwrite($f, "$n\n"); for (rewind($f); fgets($f);) $n++; return $n; }],
    'serialize shared objects' => [10000, function ($n) { for ($a = []; $n--;) array_push($a, $o = new stdClass, $o); return count(unserialize(serialize($a))); }],
    'json' => [30000, fn ($n) => count((array) json_decode(json_encode(named($n))))],
    'dynamic properties' => [50000, function ($n) { for ($o = new stdClass; $n--;) $o->{"p$n"} = $n; return count(get_object_vars($o)); }],
    'live cycles' => [30000, function ($n) { for ($a = []; $n--;) { $a[] = $o = new stdClass; $o->self = $o; } return count($a); }],
    'weak map' => [30000, function ($n) { for ($map = new WeakMap, $a = []; $n--;) $map[$a[] = new stdClass] = 1; $a = null; return count($map); }],
    'object storage' => [30000, function ($n) { for ($s = new SplObjectStorage, $a = []; $n--;) $s[$a[] = new stdClass] = 1; foreach ($a as $o) unset($s[$o]); return count($s); }],
    'SplQueue' => [100000, function ($n) { for ($q = new SplQueue; $n--;) $q[] = $n; while (count($q)) $n += $q->dequeue(); return $n; }],
    'deep yield from' => [2000, function ($n) { $down = function ($d) use (&$down) { yield $d; if ($d) yield from $down($d - 1); }; return iterator_count($down($n)); }],
    'deep recursion' => [30000, function ($n) { $down = function ($d) use (&$down) { return $d ? 1 + $down($d - 1) : 0; }; return $down($n); }],
    'variables by name' => [30000, function ($n) { extract(named($n)); for ($sum = 0; $n; $n--) $sum += ${"key$n"}; return $sum; }],
    'constants' => [10000, function ($n) { for ($i = 0; $i < $n; $i++) define("C$i", $i); return constant('C1'); }],
    'eval in a loop' => [3000, function ($n) { for ($sum = 0; $n--;) $sum += eval("return $n + 1;"); return $sum; }],
    'classes' => [2000, fn ($n) => runFile(lines($n, fn ($i) => "class C$i { function f() { return $i; } } \$x = (new C$i)->f();") . 'return $x;')],
    'functions' => [3000, fn ($n) => runFile(lines($n, fn ($i) => "function f$i() { return $i; } \$x = f$i();") . 'return $x;')],
    'methods' => [3000, fn ($n) => runFile('class A {' . lines($n, fn ($i) => "public \$p$i; function f$i() {}") . '} class B extends A {} return count(get_class_methods(new B));')],
    'statements' => [10000, fn ($n) => runFile('$x = 0;' . lines($n, fn ($i) => "if (\$x < $i) \$x += 2;") . 'return $x;')],
    'cases' => [5000, fn ($n) => runFile('switch ("x") {' . lines($n, fn ($i) => "case 'k$i': return $i;") . '} return 0;')],
    'gotos' => [5000, fn ($n) => runFile(lines($n, fn ($i) => "goto l$i; l$i:") . 'return 1;')],
    'a large literal' => [20000, fn ($n) => count(runFile('return [' . lines($n, fn ($i) => "'k$i' => [$i],") . '];'))],
];

// Leaving the processor's caches can triple the cost of each step; a quadratic cost makes it tenfold.
const MOST_GROWTH = 30;
$failures = 0;
foreach (chosenCases($cases, $argv) as $case => $size) {
    [$ours, $theirs] = [[], []];
    foreach ([$size, 10 * $size] as $count) {
        [$ours[], $theirs[]] = measure([$argv[1], $argv[2]], $case, $count);
    }
    [$growth, $rivalGrowth] = [$ours[1][0] / $ours[0][0], $theirs[1][0] / $theirs[0][0]];
    $complaint = match (true) {
        $ours[1][1] === null => 'phpr did not finish',
        $ours[0][1] !== $theirs[0][1] || $ours[1][1] !== ($theirs[1][1] ?? $ours[1][1]) => 'the results differ',
        $growth > MOST_GROWTH && $growth > 2 * $rivalGrowth => 'grows too fast',
        default => '',
    };
    printf("%-28s phpr %5.1fx to %7.1f ms   PHP %5.1fx to %7.1f ms   %s\n", $case, $growth, $ours[1][0], $rivalGrowth, $theirs[1][0], $complaint);
    $failures += $complaint !== '';
}
exit(min($failures, 1));
