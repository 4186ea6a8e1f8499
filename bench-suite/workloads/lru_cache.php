<?php

// A hash map under churn, with a doubly linked list of objects.

final class CacheEntry
{
    public ?CacheEntry $newer = null;
    public ?CacheEntry $older = null;

    public function __construct(public string $key, public mixed $value)
    {
    }
}

final class LruCache
{
    public int $hits = 0;
    private array $entries = [];
    private CacheEntry $ring;

    public function __construct(private int $capacity)
    {
        $this->ring = new CacheEntry('', null);
        $this->ring->newer = $this->ring->older = $this->ring;
    }

    public function remember(string $key, callable $compute): mixed
    {
        $entry = $this->entries[$key] ?? null;
        if ($entry !== null) {
            $this->hits++;
            $this->unlink($entry);
        } else {
            if (count($this->entries) >= $this->capacity) {
                $oldest = $this->ring->newer;
                $this->unlink($oldest);
                unset($this->entries[$oldest->key]);
            }
            $entry = $this->entries[$key] = new CacheEntry($key, $compute($key));
        }
        $entry->older = $this->ring->older;
        $entry->newer = $this->ring;
        $entry->older->newer = $this->ring->older = $entry;
        return $entry->value;
    }

    private function unlink(CacheEntry $entry): void
    {
        $entry->older->newer = $entry->newer;
        $entry->newer->older = $entry->older;
    }
}

$scale = (float) ($argv[1] ?? 1);
$cache = new LruCache(1000);
$measure = fn (string $key): int => strlen($key);
$seed = 5;
$total = 0;
for ($i = 0; $i < 1000000 * $scale; $i++) {
    $seed = $seed * 48271 % 2147483647;
    $total += $cache->remember('user:' . $seed % ($i % 4 ? 800 : 20000), $measure);
}
echo "{$cache->hits} hits, total $total\n";
