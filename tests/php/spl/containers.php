<?php
$queue = new SplPriorityQueue;
foreach (str_split('abcdefghijk') as $index => $letter) { $queue->insert($letter, $index % 3); }
echo implode(iterator_to_array(clone $queue, false)), ' ', count($queue), "\n";

$shortest = new class extends SplHeap {
    protected function compare($a, $b): int { return $a === 'bad' || $b === 'bad' ? throw new Exception('no order') : strlen($b) - strlen($a); }
};
foreach (['three', 'a', 'to', 'bad', 'late'] as $word) {
    try { $shortest->insert($word); } catch (Exception $e) { echo $e->getMessage(), "\n"; }
}

$list = new SplQueue;
$list[] = 1;
foreach ($list as $key => $value) {
    echo "$key=$value ";
    if ($value < 4) { $list[] = $value * 2; $list[] = $value * 2 + 1; }
}
$stack = new SplStack;
array_map($stack->push(...), [1, 2, 3]);
echo $stack[0], ' ', serialize($stack), "\n";

$object = new ArrayObject(['list' => [1], 'none' => null], ArrayObject::ARRAY_AS_PROPS);
$object['list'][] = 2;
$object->list[] = 3;
$object[] = 'appended';
var_dump(isset($object['none']), $object->offsetExists('none'));
echo json_encode($object), ' ', json_encode(unserialize(serialize($object))), "\n";

$fixed = SplFixedArray::fromArray([2 => 'c', 0 => 'a']);
$fixed['1'] = 'b';
try { $fixed[3] = 'd'; } catch (OutOfBoundsException $e) { echo $e->getMessage(), ' ', json_encode($fixed), "\n"; }

$storage = new SplObjectStorage;
$storage[$list] = 'list';
$storage[$stack] = null;
$storage[$list] = 'again';
foreach ($storage as $index => $held) { echo $index, $held::class, var_export($storage[$held], true), "\n"; }
