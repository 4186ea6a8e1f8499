<?php // A copy that a trace has not counted yet must still behave as a copy.
class Box
{
    public $items = [];
    public $text = '';
}

function arrays(Box $box, int $i)
{
    $before = $box->items;
    $box->items[$i % 3] = $i;
    $same = $before;
    $before[] = 'x';
    return count($same) . count($before) . count($box->items) . ($same[$i % 3] ?? '-');
}

function strings(Box $box, int $i)
{
    $before = $box->text;
    $box->text .= $i;
    $box->text .= $box->text;
    $after = $box->text;
    $box->text = "n$i";
    $after[0] = '#';
    return "$before/$after/$box->text";
}

function swapped(array $pair)
{
    $first = $pair[0];
    $pair[0] = $pair[1];
    $pair[1] = $first;
    $pair[] = $pair;
    return json_encode($pair);
}

$box = new Box;
for ($i = 0; $i < 12; $i++) {
    echo arrays($box, $i), ' ', strings($box, $i), ' ', swapped(["a$i", [$i]]), "\n";
}

$stack = ['bottom' => 0];
for ($i = 0; $i < 400; $i++) {
    $stack[] = $i;
}
echo count($stack), ' ', count(array_filter($stack, 'is_null')), "\n";
