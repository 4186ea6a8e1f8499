<?php
namespace Shop;

#[\Attribute(\Attribute::TARGET_PROPERTY | \Attribute::TARGET_PARAMETER)]
final class Column
{
    public function __construct(public string $name, public int $width = 8) {}
}

/** An item. */
abstract class Item implements \Countable
{
    final public const LIMIT = 3;
    protected static ?array $cache = ['a' => [1]];

    public string $title { get => ucfirst($this->title); }

    public function __construct(#[Column('id', width: 4)] private readonly int|string $id = self::LIMIT) {}

    #[Column('misplaced')]
    abstract protected function &price(iterable $rates, (\Countable&\Traversable)|null $by = new \ArrayObject, float ...$rest): static;
}

class Book extends Item
{
    public function count(): int { return 1; }
    protected function &price($rates, $by = null, ...$rest): static { return $this; }
}

$item = new \ReflectionClass(Item::class);
echo $item;
foreach ($item->getMethod('price')->getParameters() as $parameter) {
    $type = $parameter->getType();
    echo $type::class, " $type ", json_encode([$type->allowsNull(), $parameter->isOptional()]), "\n";
}
echo $item->getConstructor()->getParameters()[0]->getDefaultValueConstantName(), "\n";
print_r($item->getProperty('id')->getAttributes()[0]->newInstance());

$class = new \ReflectionClass(Book::class);
$book = $class->newInstanceArgs(['id' => 'b1']);
$title = $class->getProperty('title');
$title->setValue($book, 'emma');
var_dump($item->getProperty('id')->getValue($book), $title->getValue($book), $title->getRawValue($book));
var_dump($class->getMethod('price')->getPrototype()->class, $class->getMethod('count')->invoke($book));

$ghost = $class->newLazyGhost(function (Book $book) {
    echo "initializing\n";
    $book->title = 'persuasion';
});
var_dump($class->isUninitializedLazyObject($ghost), $ghost->title, $class->isUninitializedLazyObject($ghost));

foreach ([
    fn() => $item->getMethod('price')->getAttributes()[0]->newInstance(),
    fn() => $item->newInstance(),
    fn() => $class->getProperty('id'),
    fn() => $item->getMethod('price')->invoke($book),
    fn() => $class->getMethod('count')->invoke(new \stdClass),
    fn() => new \ReflectionClass('Nothing'),
] as $attempt) {
    try {
        $attempt();
    } catch (\Throwable $thrown) {
        echo $thrown::class, ': ', $thrown->getMessage(), "\n";
    }
}
