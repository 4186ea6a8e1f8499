<?php
class Noisy
{
    public function __construct(public string $name) {}
    public function __destruct() { echo "free {$this->name}\n"; }
}

function exits(string $how): string
{
    foreach ([new Noisy($how)] as $_) {
        try {
            try {
                switch ($how . '') {
                    case 'break': break 2;
                    case 'continue': continue 2;
                    case 'return': return 'returned';
                    case 'goto': goto out;
                    case 'throw': throw new Exception('thrown');
                }
            } catch (TypeError) {
                echo "wrong catch\n";
            } finally {
                echo "inner $how\n";
            }
        } catch (RuntimeException | Exception $e) {
            return $e->getMessage();
        } finally {
            echo "outer $how\n";
        }
    }
    return 'ended';
    out:
    return 'jumped';
}
foreach (['break', 'continue', 'return', 'goto', 'throw', 'none'] as $how) {
    echo exits($how), "\n";
}

function overrides()
{
    try {
        throw new Exception('lost');
    } finally {
        return 'finally wins';
    }
}
echo overrides(), "\n";

function returnsEarlierValue()
{
    $value = 1;
    try {
        return $value;
    } finally {
        $value = 2;
    }
}
echo returnsEarlierValue(), "\n";

try {
    try {
        throw new Exception('first');
    } finally {
        throw new Exception('second');
    }
} catch (Exception $e) {
    echo $e->getMessage(), ' after ', $e->getPrevious()->getMessage(), "\n";
}

function catchesItsOwnReturnCheck(array $values): int
{
    foreach ($values as $value) {
        try {
            return $value;
        } catch (TypeError) {
            echo "not $value\n";
        }
    }
}
echo catchesItsOwnReturnCheck(['a', 'b', 3]), "\n";

function suspended()
{
    try {
        yield 1;
    } finally {
        echo "generator destroyed\n";
    }
}
$generator = suspended();
$generator->current();
unset($generator);
echo "done\n";
