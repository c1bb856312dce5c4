<?php

// The worst case for hooks on writes: a loop that does nothing else, $size times.

declare(strict_types=1);

return static function (int $size): array {
    $slots = range(0, 1023);
    for ($i = 0; $i < $size; $i++) {
        $slots[$i & 1023] = $i;
    }
    return $slots;
};
