<?php

// Elements of an SplFixedArray, which native code reaches by their address.

class Counting extends SplFixedArray
{
    public function offsetGet($index): mixed { return "seen " . json_encode(parent::offsetGet($index)); }
}

function shuffle_along(SplFixedArray $cells, $index, $value)
{
    try {
        $old = $cells[$index];
        $copy = $cells->toArray();
        $result = $cells[$index] = $value;
        return json_encode([$old, $copy, $result, $cells[$index], $cells->toArray()]);
    } catch (Throwable $error) {
        return $error->getMessage();
    }
}

[$plain, $counting] = [SplFixedArray::fromArray([1, 'two', [3]]), new Counting(2)];
for ($i = 0; $i < 24; $i++) {
    $value = [$i, "text$i", [$i], 0.5, null][$i % 5];
    echo shuffle_along($i % 7 === 6 ? $counting : $plain, $i > 18 ? [-1, 3, '1', 1.0, true][$i - 19] : $i % 3, $value), "\n";
    if ($i === 12) {
        $plain = clone $plain;
    }
}
