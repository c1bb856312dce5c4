<?php
$total = 0;
for ($i = 0; $i < 2; $i++) {
    if ($i) {
        continue;
    } elseif ($total) {
        $total = -1;
    }
    $total += 2;
}
while ($total > 0) $total--;
do {
    $text = "total $total, {$i}";
} while (false);
if (isset($text) && !empty($i)) { echo $text; echo "\n"; } else { echo 1, 2; }
unset($i,
    $total);
