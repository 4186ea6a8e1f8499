<?php
namespace Shapes\Flat {
    const SIDES = 4;
    function area() { return __FUNCTION__; }
    trait Named { public function name() { return [__CLASS__, __TRAIT__, __METHOD__]; } }
    class Square
    {
        use Named;
        const list = self::class . SIDES;
        public string $hooked { get => __PROPERTY__ . __FUNCTION__; }
        public static function new() { return fn() => __FUNCTION__; }
    }
}

namespace App {
    use Shapes\Flat\{Square as Box, function area, const SIDES};
    use Shapes\Flat;

    function strlen() { return 'own'; }

    echo area(), ' ', SIDES, ' ', Flat\SIDES, ' ', Box::list, ' ', namespace\Local::class, "\n";
    echo strlen('abc'), ' ', \strlen('abc'), ' ', PHP_INT_SIZE, ' ', __NAMESPACE__, "\n";
    echo implode(' ', new Box()->name()), ' ', new Box()->hooked, ' ', Box::new()(), "\n";
}
