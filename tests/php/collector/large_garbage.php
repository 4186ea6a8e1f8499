<?php
// Garbage must be found before the memory limit, even when it is not many objects.
ini_set('memory_limit', '64M');
for ($i = 0; $i < 19000; $i++) {
    $node = new stdClass;
    $node->self = $node;
    $node->text = str_repeat('x', 3900 + $i % 2);
}
echo strlen($node->text), "\n";
