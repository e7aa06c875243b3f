import combat;

int main() {
    fight duel;
    duel.hit(4);
    return duel.finish() == 7 ? 0 : 1;
}
