/* Stands in for the start-up code of Microsoft's C runtime. */
int main(void);
void exit(int status);

void mainCRTStartup(void)
{
    exit(main());
}
