<?php
// Autoloaders that change the queue while a search is going through it.
$loader = fn (string $name, ?Closure $then = null) => function ($class) use ($name, $then) { echo "$name($class) "; $then?->__invoke($class); };
$added = $loader('added');
$first = $loader('first', function ($class) use ($added, &$third) {
    if ($class === 'Adds') { spl_autoload_register($added); }
    if ($class === 'Nests') { class_exists('Removes'); }
    if ($class === 'Removes') { spl_autoload_unregister($third); }
});
$second = $loader('second');
$third = $loader('third');
array_map(spl_autoload_register(...), [$first, $second, $third]);
foreach (['Plain', 'Adds', 'Nests', 'Plain'] as $class) {
    class_exists($class);
    echo "\n";
}
