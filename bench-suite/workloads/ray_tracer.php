<?php

// Immutable value objects that die young, and calls through an interface.

final readonly class Vector
{
    public function __construct(public float $x, public float $y, public float $z)
    {
    }

    public function plus(Vector $other): Vector
    {
        return new Vector($this->x + $other->x, $this->y + $other->y, $this->z + $other->z);
    }

    public function minus(Vector $other): Vector
    {
        return new Vector($this->x - $other->x, $this->y - $other->y, $this->z - $other->z);
    }

    public function times(float $factor): Vector
    {
        return new Vector($this->x * $factor, $this->y * $factor, $this->z * $factor);
    }

    public function dot(Vector $other): float
    {
        return $this->x * $other->x + $this->y * $other->y + $this->z * $other->z;
    }

    public function unit(): Vector
    {
        return $this->times(1 / sqrt($this->dot($this)));
    }
}

interface Surface
{
    public function distance(Vector $origin, Vector $direction): ?float;

    public function normal(Vector $point): Vector;
}

final class Sphere implements Surface
{
    public function __construct(private Vector $centre, private float $radius)
    {
    }

    public function distance(Vector $origin, Vector $direction): ?float
    {
        $offset = $this->centre->minus($origin);
        $along = $offset->dot($direction);
        $discriminant = $this->radius * $this->radius - $offset->dot($offset) + $along * $along;
        return $discriminant < 0 ? null : $along - sqrt($discriminant);
    }

    public function normal(Vector $point): Vector
    {
        return $point->minus($this->centre)->unit();
    }
}

final class Ground implements Surface
{
    public function distance(Vector $origin, Vector $direction): ?float
    {
        return $direction->y < 0 ? -($origin->y + 1) / $direction->y : null;
    }

    public function normal(Vector $point): Vector
    {
        return new Vector(0.0, 1.0, 0.0);
    }
}

function brightness(array $scene, Vector $light, Vector $origin, Vector $direction, int $bounces): float
{
    $nearest = null;
    $nearestDistance = INF;
    foreach ($scene as $surface) {
        $distance = $surface->distance($origin, $direction);
        if ($distance !== null && $distance > 1e-6 && $distance < $nearestDistance) {
            $nearest = $surface;
            $nearestDistance = $distance;
        }
    }
    if ($nearest === null) {
        return 0.1;
    }
    $point = $origin->plus($direction->times($nearestDistance));
    $normal = $nearest->normal($point);
    $diffuse = max(0.0, $normal->dot($light));
    if ($bounces === 0) {
        return $diffuse;
    }
    $reflected = $direction->minus($normal->times(2 * $direction->dot($normal)));
    return 0.6 * $diffuse + 0.4 * brightness($scene, $light, $point, $reflected, $bounces - 1);
}

$scale = (float) ($argv[1] ?? 1);
$scene = [new Ground()];
for ($i = -2; $i <= 2; $i++) {
    $scene[] = new Sphere(new Vector($i * 1.7, 0, 5 + abs($i)), 0.9);
}
$light = (new Vector(1, 2, -1))->unit();
$eye = new Vector(0, 0, 0);
$rows = (int) ceil(320 * $scale);
$sum = 0.0;
for ($row = 0; $row < $rows; $row++) {
    for ($column = 0; $column < 500; $column++) {
        $direction = (new Vector($column / 500 - 0.5, 0.5 - $row / $rows, 1))->unit();
        $sum += brightness($scene, $light, $eye, $direction, 3);
    }
}
printf("mean brightness %.8f\n", $sum / ($rows * 500));
