<?php // The first destructor, error handler and hook each appear while traces that expected none are running.
class Base
{
    public $size = 1;

    public function doubled()
    {
        return $this->size * 2;
    }
}

function make(int $i)
{
    if ($i === 6) {
        eval('class Noisy extends Base { function __destruct() { echo "[gone]"; } }');
    } elseif ($i === 9) {
        eval('class Hooked extends Base { public $size = 1 { get => $this->size + 20; } }');
    } elseif ($i === 12) {
        set_error_handler(function () {
            $GLOBALS['total'] += 1000;
        });
    }
    return $i < 6 ? new Base : ($i < 9 ? new Noisy : new Hooked);
}

$total = 0;
for ($i = 0; $i < 16; $i++) {
    $object = make($i);
    $total += $object->doubled();
    $object = null;
    $total += hexdec($i > 12 ? 'zf' : 'f');
    echo "$total\n";
}
