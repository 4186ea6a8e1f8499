<?php
$list = [0, 1, 2];
foreach ($list as $key => &$value) {
    echo $value;
    if ($value === 1) {
        $copies = [$list, $list];
        unset($copies[0][$key], $list[$key], $copies[1][$key]);
    } elseif ($value === 2) {
        unset($list[2]);
        $list[2] = 3;
    }
}
unset($value);

#[AllowDynamicProperties]
class Shape
{
    public $a = 1;
    protected $b = 2;
    public int $unset;
    public $computed { get => $this->a + 10; }

    function inside() { foreach ($this as $name => $value) echo " $name=$value"; }
}
$shape = new Shape;
$shape->{7} = 3;
foreach ($shape as $name => $value) {
    echo ' ', var_export($name, true), "=$value";
    $shape->late = 4;
}
$shape->inside();

class Countdown implements Iterator
{
    private int $left;
    function rewind(): void { echo ' rewind'; $this->left = 2; }
    function valid(): bool { echo ' valid'; return $this->left > 0; }
    function current(): mixed { echo ' current'; return $this->left; }
    function key(): mixed { echo ' key'; return "k$this->left"; }
    function next(): void { echo ' next'; $this->left--; }
}
$wrapper = new class implements IteratorAggregate {
    function getIterator(): Traversable { return new Countdown; }
};
foreach ($wrapper as $value);
echo json_encode([...$wrapper]), "\n";

function &members(object $of) {
    yield $of->a;
}
foreach (members($shape) as &$member) {
    $member++;
}
echo $shape->a, "\n";
