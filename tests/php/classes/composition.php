<?php
require __DIR__ . '/../access/attempt.inc';

trait Counts
{
    public const STEP = 2;
    public static int $total = 0;

    abstract public function label(): string;

    public function count(): int
    {
        static $calls = 0;
        return self::$total += self::STEP * ++$calls;
    }

    public function __toString(): string
    {
        return __CLASS__ . '/' . static::class . '/' . $this->label();
    }
}

trait Silent
{
    public function count(): int
    {
        return -1;
    }
}

class Base
{
    private $secret = 'base';
    protected $shared = 1;

    public function label(): string
    {
        return $this->hidden() . ':' . $this->secret;
    }

    private function hidden()
    {
        return 'Base::hidden';
    }
}

class Left extends Base implements Countable
{
    use Counts, Silent {
        Counts::count insteadof Silent;
        Silent::count as protected muted;
    }

    public $secret = 'left';
    public $shared = 2;

    public function hidden()
    {
        return $this->muted();
    }
}

class Right extends Base
{
    use Counts;
}

class Leaf extends Left {}

attempt(
    'show(count(new Left), count(new Leaf), (new Right)->count(), Left::$total, Right::$total)',
    'show((string) new Leaf, (new Leaf)->hidden(), (array) new Leaf)',
    'show(class_implements("Leaf"), class_parents("Leaf"), class_uses("Left"), class_uses("Leaf"))',
    'show(get_class_methods("Leaf"), get_class_vars("Leaf"))',
    'show(method_exists("Right", "hidden"), method_exists(new Right, "hidden"), property_exists("Right", "secret"))',
    '(new Left)->muted()',
    '(new Right)->hidden()',
    'Counts::STEP',
    'new Counts',
    'new Countable',
    'class Orphan extends Missing {}',
    'class Orphan implements Missing {}',
    'class Orphan { use Base; }',
    'show(class_exists("Orphan"), class_alias("Leaf", "Twig"), new Twig instanceof Left, class_alias("Base", "twig"))',
);
