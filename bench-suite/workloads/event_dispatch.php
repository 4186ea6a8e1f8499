<?php

// Framework-style code: magic accessors, ArrayAccess, an iterator, traits and callables.

trait HasAttributes
{
    private array $attributes = [];

    public function __get(string $name): mixed
    {
        return $this->attributes[$name] ?? null;
    }

    public function __set(string $name, mixed $value): void
    {
        $this->attributes[$name] = $value;
    }
}

final class Event
{
    use HasAttributes;

    public function __construct(public readonly string $name)
    {
    }

    public function with(string $name, mixed $value): static
    {
        $copy = clone $this;
        $copy->$name = $value;
        return $copy;
    }
}

final class Counters implements ArrayAccess, IteratorAggregate
{
    private array $counts = [];

    public function offsetExists(mixed $offset): bool
    {
        return isset($this->counts[$offset]);
    }

    public function offsetGet(mixed $offset): int
    {
        return $this->counts[$offset] ?? 0;
    }

    public function offsetSet(mixed $offset, mixed $value): void
    {
        $this->counts[$offset] = $value;
    }

    public function offsetUnset(mixed $offset): void
    {
        unset($this->counts[$offset]);
    }

    public function getIterator(): Generator
    {
        yield from $this->counts;
    }

    public function countEvent(Event $event): void
    {
        $this[$event->name] += 1;
    }
}

final class Dispatcher
{
    private array $listeners = [];

    public function on(string $name, callable $listener): self
    {
        $this->listeners[$name][] = $listener;
        return $this;
    }

    public function dispatch(Event $event): void
    {
        foreach ($this->listeners[$event->name] ?? [] as $listener) {
            if (call_user_func($listener, $event) === false) {
                break;
            }
        }
    }
}

$scale = (float) ($argv[1] ?? 1);
$counters = new Counters();
$dispatcher = (new Dispatcher())
    ->on('order', fn (Event $event) => $event->amount > 10)
    ->on('order', function (Event $event) use ($counters) {
        $counters['revenue'] += $event->amount;
    })
    ->on('order', [$counters, 'countEvent'])
    ->on('login', $counters->countEvent(...));
$names = ['order', 'login', 'order', 'logout'];
for ($i = 0; $i < 640000 * $scale; $i++) {
    $dispatcher->dispatch((new Event($names[$i % 4]))->with('user', $i)->with('amount', $i % 97));
}
foreach ($counters as $name => $count) {
    echo "$name: $count\n";
}
