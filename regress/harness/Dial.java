import java.io.IOException;
import java.net.Socket;
import java.net.UnknownHostException;

/** As dial.c. */
class Dial {
	public static void main(String[] args) throws IOException {
		try (Socket s = new Socket(args[0], Integer.parseInt(args[1]))) {
			s.getOutputStream().write(args[2].getBytes());
			s.getInputStream().read();
		} catch (UnknownHostException e) {
			System.exit(2);
		}
	}
}
