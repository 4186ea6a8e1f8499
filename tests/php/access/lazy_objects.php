<?php
class Point
{
    public int $x = 1;
    public $y;
}
$class = new ReflectionClass(Point::class);
$uses = [
    'read' => fn($point) => $point->x,
    'write inside' => fn($point) => $point->y[] = 1,
    'isset' => fn($point) => isset($point->x),
    'cast' => fn($point) => (array) $point,
    'mangled' => fn($point) => get_mangled_object_vars($point),
    'compare' => fn($point) => $point == new Point,
    'serialize' => fn($point) => strlen(serialize($point)),
];
foreach ($uses as $name => $use) {
    $ghost = $class->newLazyGhost(function ($point) { echo 'ghost '; $point->x = 2; });
    $proxy = $class->newLazyProxy(function () { echo 'proxy '; return new Point; });
    echo json_encode([$name, $use($ghost), $use($proxy)]), "\n";
}

$ghost = $class->newLazyGhost(function ($point) { $point->x = 5; throw new Exception('undone'); });
try {
    $ghost->y;
} catch (Exception $thrown) {
    echo $thrown->getMessage(), ' ', json_encode([(array) $ghost, $class->isUninitializedLazyObject($ghost)]), "\n";
}

$proxy = $class->newLazyProxy(fn() => new Point);
$proxy->y = 3;
echo json_encode(get_mangled_object_vars($proxy)), "\n";
