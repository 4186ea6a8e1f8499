<?php

// Named arguments, put in their places in native code.

const STEP = 10;

function span(int $from = 1, int $to = STEP, string $label = 'span', float $by = 1) { return "$label $from..$to/$by " . func_num_args(); }
function required($first, $second, $third = 3) { return [$first, $second, $third]; }
function rest($first = 0, ...$others) { return [$first, $others]; }
function swap(&$left, &$right) { [$left, $right] = [$right, $left]; }
function &kept(array &$list, int $index = 0) { return $list[$index]; }
function take(&$place) { $place++; }
function fresh($made = new ArrayObject(), $tag = '') { $made[] = $tag; return count($made); }
function traced($a = 'a', $b = 'b', $c = 'c') { return debug_backtrace()[0]['args']; }

class Point
{
    public function __construct(public int $x = 0, public int $y = 0, public string $name = 'origin') {}
    public function moved(int $dx = 0, int $dy = 0): static { return new static(y: $this->y + $dy, x: $this->x + $dx); }
    public function __call($name, $arguments) { return $arguments; }
}

class Mirrored extends Point
{
    public function moved(int $dy = 5, int $dx = 7): static { return new static(name: 'mirrored', x: $dx, y: $dy); }
}

function attempt(Closure $call)
{
    try {
        return $call();
    } catch (Error $error) {
        return preg_replace('/, called in .*| in \S+ on line \d+/', '', $error->getMessage());
    }
}

for ($i = 0; $i < 6; $i++) {
    $text = "n$i";
    $point = $i % 2 ? new Point(y: $i) : new Mirrored(name: $text);
    [$low, $high, $list] = [$i, $text, [1, 2]];
    swap(right: $low, left: $high);
    $element = &kept(index: 1, list: $list);
    $element += $i;
    unset($element);
    take(kept(list: $list));
    echo json_encode([
        span(to: $i), span(label: $text, from: $i), span($i, by: $i), span(by: 0.5, to: '4'),
        required(second: $text, first: $i), required($i, third: [$text], second: strlen(span(to: $i))),
        rest(first: $i), rest(other: $text, first: $i), rest($i, 2, last: $text),
        $point->moved(dx: $i), $point->unknown($i, key: $text),
        [$low, $high, $list], fresh(tag: $text), traced(c: $text),
        str_pad(length: 4, string: $text, pad_type: STR_PAD_LEFT), max(1, strlen(span(to: $i))),
        attempt(fn () => required(second: $text)), attempt(fn () => span($i, from: $text)),
        attempt(fn () => span(until: $text)), attempt(fn () => span(to: $text)), attempt(fn () => swap(left: $low, right: 1)),
    ]), "\n";
}

function chosen($first = null, $second = null) { return $first ?? $second; }

$box = new stdClass();
$box->list = [];
for ($i = 0; $i < 6; $i++) {
    chosen(second: $box)->last = $i;
    chosen(second: $box)->list[] = $i;
    $callee = 'required';
    echo json_encode([$box, $callee(chosen(second: $i), chosen(second: $box)->last), required(...[$i], second: 'spread')]), "\n";
}
