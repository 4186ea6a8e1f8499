<?php

// Gravity between a few bodies: typed float properties, read and written in a loop.

final class Planet
{
    public function __construct(
        public float $x,
        public float $y,
        public float $z,
        public float $vx,
        public float $vy,
        public float $vz,
        public readonly float $mass,
    ) {
    }
}

final class SolarSystem
{
    /** @var Planet[] */
    private array $bodies = [];

    public function __construct(int $planets)
    {
        $this->bodies[] = new Planet(0, 0, 0, 0, 0, 0, 100);
        for ($i = 1; $i <= $planets; $i++) {
            $radius = 3.0 * $i;
            $this->bodies[] = new Planet($radius, 0, 0.1 * $i, 0, sqrt(100 / $radius), 0, 0.01 * $i);
        }
    }

    public function advance(float $dt): void
    {
        $count = count($this->bodies);
        for ($i = 0; $i < $count; $i++) {
            $a = $this->bodies[$i];
            for ($j = $i + 1; $j < $count; $j++) {
                $b = $this->bodies[$j];
                $dx = $a->x - $b->x;
                $dy = $a->y - $b->y;
                $dz = $a->z - $b->z;
                $squared = $dx * $dx + $dy * $dy + $dz * $dz;
                $pull = $dt / ($squared * sqrt($squared));
                $a->vx -= $dx * $b->mass * $pull;
                $a->vy -= $dy * $b->mass * $pull;
                $a->vz -= $dz * $b->mass * $pull;
                $b->vx += $dx * $a->mass * $pull;
                $b->vy += $dy * $a->mass * $pull;
                $b->vz += $dz * $a->mass * $pull;
            }
        }
        foreach ($this->bodies as $body) {
            $body->x += $dt * $body->vx;
            $body->y += $dt * $body->vy;
            $body->z += $dt * $body->vz;
        }
    }

    public function kineticEnergy(): float
    {
        $energy = 0.0;
        foreach ($this->bodies as $body) {
            $energy += 0.5 * $body->mass * ($body->vx ** 2 + $body->vy ** 2 + $body->vz ** 2);
        }
        return $energy;
    }
}

$scale = (float) ($argv[1] ?? 1);
$system = new SolarSystem(5);
for ($step = 0; $step < 200000 * $scale; $step++) {
    $system->advance(0.001);
}
printf("kinetic energy %.9f\n", $system->kineticEnergy());
