<?php
// A foreach over a Traversable takes an object id for as long as it runs.
class Two implements Iterator {
    private $at = 0;
    public function rewind(): void { echo spl_object_id(new stdClass), ' '; }
    public function valid(): bool { return $this->at < 2; }
    public function current(): mixed { return new stdClass; }
    public function key(): mixed { return $this->at; }
    public function next(): void { $this->at++; }
}
class Wrapper implements IteratorAggregate {
    public function getIterator(): Iterator { return objects(); }
}
function objects() { yield new stdClass; yield new stdClass; }
function ids($items, $leave) {
    foreach ($items as $item) {
        echo spl_object_id($item), ',', spl_object_id(new stdClass), ' ';
        if ($leave === 1) return;
        if ($leave === 2) throw new Exception;
    }
}
for ($round = 0; $round < 6; $round++) {
    foreach ([objects(...), fn () => new Two, fn () => new Wrapper, fn () => [new stdClass]] as $make) {
        try { ids($make(), $round % 3); } catch (Exception) { echo 'thrown '; }
    }
    echo "\n";
}
